// Which values in an environment look like secrets.
import { existsSync } from "node:fs";

/** Matched against a name in capitals, with "_" between its words. */
const SECRET_NAME =
  /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|COOKIE)S?(_|\d|$)|(^|_)(AUTH|AUTHORIZATION|BEARER|JWT|PASS|PAT|WEBHOOK)(_|$)|_PWD$/;
/** These say where a secret is or what kind it is, or are git's own settings. */
const DESCRIBES_A_SECRET =
  /_(DIR|ENDPOINT|ENV|FILE|HOST|MODE|NAME|PATH|PROVIDER|SOCK|TYPE|USER|USERNAME)$|^GIT_CONFIG_KEY_/;
/** These leave no doubt, so even a plain value is hidden. MAX_TOKENS and TOKEN_TTL are not such. */
const SURELY_SECRET = /(PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN)$/;
/** What a switch such as REQUIRE_PASSWORD is set to. "true" and "false" are too short to hide. */
const SETTING = /^(enabled|disabled|required|optional|default|undefined)$/i;
/** A word or a number that ordinary output could hold too, such as "postgres" or "86400000". */
const PLAIN = /^([A-Z]?[a-z]{0,15}|[A-Z]{0,15}|[\d.]{0,11})$/;
/** An address with no more than a host. A longer one, such as a webhook's, may be the secret. */
const ORIGIN = /^\w+:\/\/[^/?@]*\/?$/;
const URL_PASSWORD = /\w:\/\/[^\s:/@]*:([^\s/]+)@/g;

const isPath = (value: string): boolean => /^\.{0,2}\//.test(value) && existsSync(value);

/** A password that is a plain word is hidden only where it stands in an address. */
export const passwordSecret = (password: string): string =>
  PLAIN.test(password) ? `:${password}@` : password;

export function secretsIn(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([variable, value = ""]) => {
    const passwords = [...value.matchAll(URL_PASSWORD)].map(([, password = ""]) =>
      passwordSecret(password),
    );
    const name = variable.toUpperCase().replace(/\W/g, "_");
    if (!SECRET_NAME.test(name) || DESCRIBES_A_SECRET.test(name)) return passwords;
    // Line by line, since tools indent or prefix the lines of a key when they print it. Of a
    // header's value, such as "Bearer abc", they often print only the last word.
    const parts = value.split("\n").map((line) => line.trim().replace(/^(Basic|Bearer) +/i, ""));
    const ordinary = SURELY_SECRET.test(name) ? SETTING : PLAIN;
    const isSecret = (part: string) => !ordinary.test(part) && !ORIGIN.test(part) && !isPath(part);
    return [...passwords, ...parts.filter(isSecret)];
  });
}
