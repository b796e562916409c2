/** For each folder, as few of its last parts as tell it from the others. */
export function folderNames(dirs: string[]): Map<string, string> {
  const names = new Map<string, string>();
  let unnamed = [...new Set(dirs)];
  for (let parts = 1; unnamed.length > 0; parts++) {
    const endOf = (dir: string) => dir.split("/").slice(-parts).join("/");
    const uses = new Map<string, number>();
    for (const end of unnamed.map(endOf)) uses.set(end, (uses.get(end) ?? 0) + 1);
    for (const dir of unnamed) if (uses.get(endOf(dir)) === 1) names.set(dir, endOf(dir));
    unnamed = unnamed.filter((dir) => !names.has(dir));
  }
  return names;
}
