// Draws one zone: a grid as a grid, a stack as a pile with its count, and the rest spread out or fanned.

import { showDialog } from "../dialog.js";
import { capitalised, h } from "../dom.js";
import { toast } from "./notices.js";
import { piece, sign } from "./pieces.js";

const LONGEST_SPREAD = 14; // in the middle of the table or at another's seat; more become a pile
const MOST_BACKS = 20;

export const countOf = (zone) => zone.tiles.filter(Boolean).length;

const spotOf = (zone, index) => `${zone.id}:${index}`;
const isBlank = (tile) => !tile.face && !tile.tokens.length;

/** `size` is large, medium or small. `perRow` breaks a long spread into several. */
export function drawZone(zone, page, actions, { size, isHand = false, perRow = Infinity }) {
  const at = (index) => pieceAt(zone, index, page, actions);
  const isOffered = (index) => page.composer?.partAt(spotOf(zone, index)) || page.composer?.isPicked(spotOf(zone, index));
  const layout = layoutOf(zone, isOffered, isHand && size === "large");
  const pieces = { grid, pile, spread }[layout](zone, at, perRow, isOffered);
  const is = { hand: isHand, offered: zone.tiles.some((_, index) => isOffered(index)) };
  return h(
    `.zone.${size}.as-${layout}.of-${zone.make.form}`,
    { "data-zone": zone.id, role: "group", "aria-label": zone.label, is },
    pieces,
    caption(zone, layout),
  );
}

function layoutOf(zone, isOffered, isOwnHand) {
  if (zone.shape === "grid") return "grid";
  if (zone.tiles.some((_, index) => isOffered(index) && (index > 0 || zone.shape !== "stack"))) return "spread";
  if (zone.shape === "stack") return "pile";
  const isShared = zone.player === null;
  const isBag = isShared && zone.shape === "set" && zone.tiles.every(isBlank) && zone.tiles.length > 5;
  const isLong = zone.tiles.length > LONGEST_SPREAD && (isShared || zone.sight === "public") && !isOwnHand;
  return isBag || (isLong && zone.shape === "set") ? "pile" : "spread";
}

function grid(zone, at) {
  const cells = zone.tiles.map((tile, index) => (tile ? at(index) : outline(zone)));
  return h(".pieces", { "--columns": zone.columns }, cells);
}

function pile(zone, at) {
  const depth = Math.min(Math.ceil((zone.tiles.length - 1) / 6), 4);
  return h(".pieces", { "--depth": depth }, zone.tiles.length ? at(0) : outline(zone));
}

function spread(zone, at, perRow, isOffered) {
  if (!zone.tiles.length) return h(".pieces", outline(zone));
  const indexes = zone.tiles
    .map((_, index) => index)
    .filter((index) => index < MOST_BACKS || !isBlank(zone.tiles[index]) || isOffered(index));
  const length = Math.ceil(indexes.length / Math.max(Math.ceil(indexes.length / perRow), 1));
  const rows = [];
  while (indexes.length) rows.push(indexes.splice(0, length));
  return rows.map((row) =>
    h(
      ".pieces",
      { is: { tagged: zone.tiles.some((tile) => tile.tokens.some((token) => token.player)) } },
      row.map((index, position) => {
        const bend = (position - (row.length - 1) / 2) / Math.max(row.length / 2, 4);
        const { tokens } = zone.tiles[index];
        return h(".slot", { "--bend": bend, is: { blank: isBlank(zone.tiles[index]), marked: tokens.length } }, at(index));
      }),
    ),
  );
}

const outline = (zone) => h(`span.piece.${zone.make.form}.outline`);

function caption(zone, layout) {
  const count = countOf(zone);
  const words = [
    zone.symbol && sign({ text: zone.symbol, colour: zone.colour }),
    h("span.zone-name", capitalised(zone.label)),
    zone.mark && [zone.mark.is_sign && sign(zone.mark), h("span", zone.mark.label)],
    (layout === "pile" ? count > 0 : count > 5 && layout !== "grid") && h("b.count", count),
  ];
  if (!canInspect(zone) || (layout === "spread" && count <= 5)) return h(".zone-label", words);
  const settings = { onclick: () => inspect(zone), "data-key": `zone ${zone.id}`, title: "See all of it" };
  return h("button.zone-label", settings, words);
}

const canInspect = (zone) => zone.shape !== "grid" && zone.tiles.filter((tile) => tile.face).length > 1;

function inspect(zone) {
  const order = zone.shape === "stack" && h("p.muted", "From the top down.");
  showDialog(capitalised(zone.label), order, h(".inspection", zone.tiles.map((tile) => piece(tile, zone.make))));
}

function pieceAt(zone, index, page, actions) {
  const { composer, hint, scene } = page;
  const tile = zone.tiles[index];
  const spot = spotOf(zone, index);
  const part = !page.isHalted && composer?.partAt(spot);
  const isPicked = composer?.isPicked(spot);
  const attempt = !part && !isPicked && composer?.attempt(zone, tile.face, index);
  const isHinted = composer?.moves.find((move) => move.text === hint?.move)?.parts.some((p) => p.spots.includes(spot));

  function onclick() {
    if (isPicked) {
      composer.back(spot);
      actions.redraw();
    } else if (part) actions.pick(part, null, spot);
    else if (attempt) actions.why(attempt);
    else if (zone.shape === "stack" && canInspect(zone)) inspect(zone);
    else if (composer) toast("That piece is not one of your choices now.");
    else if (scene.seat && scene.to_move.length) toast("It is not your turn.");
  }

  return piece(tile, zone.make, {
    onclick,
    place: zone.is_numbered && zone.shape !== "stack" && index + 1,
    isShown: tile.face_up && zone.sight === "owner" && zone.player === scene.seat,
    "data-spot": spot,
    "data-key": spot,
    tabindex: part || isPicked ? 0 : -1,
    "aria-pressed": isPicked && "true",
    "aria-description": part && "can be chosen",
    is: { legal: part, picked: isPicked, barred: attempt, hinted: isHinted },
  });
}
