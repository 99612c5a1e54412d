// A variable or a display, as a chip. One without text is simply true.

import { capitalised, h } from "../dom.js";
import { sign } from "./pieces.js";

const LONG = 48;

export function drawFact({ label, text, symbol, colour, is_title }) {
  return h(
    "span.fact",
    { is: { title: is_title, long: text?.length > LONG, bare: text === null } },
    h("span.fact-label", capitalised(label)),
    symbol && symbol !== text && sign({ text: symbol, colour }),
    text !== null && h("b", text),
  );
}
