/** A fault that the user can fix. Commands print its message as one line, and exit with 2. */
export class BadInput extends Error {}
