// The language's colour names as inks that read on a white card. A colour only ever repeats a sign or a word.

const INKS = new Map(
  Object.entries({
    red: "#c8202f",
    orange: "#d9640a",
    yellow: "#b88a00",
    green: "#1d8a3e",
    teal: "#0b8a8f",
    blue: "#1c62d1",
    purple: "#7d3fc4",
    pink: "#d6338a",
    brown: "#85522a",
    grey: "#535d6b",
    black: "#1b1e24",
    white: "#8a93a0",
  }),
);
const PLAYERS = ["#e8b04a", "#6db7f2", "#f08a7c", "#a5d66f", "#c79df2", "#5fd4c4", "#f29ac8", "#c9c2b2"];

export function ink(colour) {
  if (!/^#[0-9a-f]{6}$/i.test(colour)) return INKS.get(colour) ?? null;
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  const lightness = (0.3 * red + 0.59 * green + 0.11 * blue) / 255;
  return lightness > 0.6 ? `color-mix(in srgb, ${colour} ${Math.round(60 / lightness)}%, black)` : colour;
}

/** For a piece without a look: the colour that its word names, or else always the same one for that word. */
export function inkFor(word) {
  const hash = [...word].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 9973, 0);
  return INKS.get(word) ?? [...INKS.values()][hash % (INKS.size - 1)];
}

export const playerColour = (number) => PLAYERS[(number - 1) % PLAYERS.length];
