/** Letters that a phone line or a recogniser tends to swap, each with the one that stands for them. */
const SOUNDS: [RegExp, string][] = [
  [/ph|v/g, "f"],
  [/c(?=[eiy])|z/g, "s"],
  [/[cgq]/g, "k"],
  [/x/g, "ks"],
  [/d/g, "t"],
  [/b/g, "p"],
  [/m/g, "n"],
];

/** The one person with this name: by spelling if there is one, or else by sound. It never picks between two. */
export function matchName<Person extends { name: string }>(name: string, people: Person[]): Person | undefined {
  for (const key of [spelling, sound]) {
    const matches = people.filter((person) => key(person.name) === key(name));
    if (matches.length > 0) return matches.length === 1 ? matches[0] : undefined;
  }
  return undefined;
}

/** Letters only, so that "M A R I A" and "María" are both "maria". */
function spelling(name: string): string {
  return name.normalize("NFD").toLowerCase().replace(/\P{L}/gu, "");
}

/** The consonants, so that "Stephen Clarke" and "Steven Clark" are the same. */
function sound(name: string): string {
  const merged = SOUNDS.reduce((text, [letters, standIn]) => text.replace(letters, standIn), spelling(name));
  return merged.replace(/[aeiouyhw]/g, "").replace(/(.)\1+/g, "$1");
}
