// Lays the table out: the viewer at the near edge, the others round it in order of play, the shared zones
// in the middle. Then it shrinks the pieces until all of it fits.

import { byId, fill, h } from "../dom.js";
import { drawFact } from "./facts.js";
import { drawHome, drawSeat } from "./seats.js";
import { countOf, drawZone } from "./zones.js";

export const narrowScreen = matchMedia("(max-width: 760px)");

const [felt, field, home] = ["felt", "field", "home"].map(byId);
const STEP = 0.05;
let scale = null; // only ever shrinks during a game, so that the table does not pulse
let lastOffered = null;

export function fitAfresh() {
  scale = null;
}

export function drawFelt(page, actions) {
  const { scene } = page;
  const isNarrow = narrowScreen.matches;
  const shared = scene.zones.filter((zone) => zone.player === null && (countOf(zone) || (zone.in_use && !zone.is_aside)));
  const hasGrids = shared.some((zone) => zone.shape === "grid" && zone.columns > 4);

  const first = (scene.seat ?? 1) - 1;
  const [near, ...others] = [...scene.players.slice(first), ...scene.players.slice(0, first)];
  const seats = others.map((player) => drawSeat(player, page, actions));
  const perSide = isNarrow || hasGrids || seats.length < 2 ? 0 : seats.length > 5 ? 2 : 1;
  const far = seats.slice(perSide, seats.length - perSide);

  const zones = (list, size) => list.map((zone) => drawZone(zone, page, actions, { size }));
  const isAside = (zone) => zone.is_aside || (hasGrids && zone.shape !== "grid");
  const centre = h(
    ".centre-ground",
    h(".central", zones(shared.filter((zone) => !isAside(zone)), "medium")),
    h(".aside", zones(shared.filter(isAside), "small")),
  );
  const scrolled = field.scrollTop;
  felt.classList.toggle("with-grids", hasGrids);
  fill(
    field,
    h(".facts.shared", scene.facts.map(drawFact)),
    h(".far-side", { "--seats": far.length }, far),
    h(".middle", h(".side", seats.slice(0, perSide).reverse()), centre, h(".side", seats.slice(seats.length - perSide))),
    h(".narration", page.caption.slice(-6).map((sentence) => h("p", sentence))),
  );
  fill(home, drawHome(near, page, actions, { perRow: isNarrow ? 14 : 30 }));
  fit(isNarrow ? [0.8, 1] : [0.6, 1.4]);
  field.scrollTop = scrolled;
  bringChoiceIntoView();
}

function fit([least, most]) {
  const overflows = () => field.scrollHeight > field.clientHeight + 1 || field.scrollWidth > field.clientWidth + 1;
  scale ??= Math.min(most, Math.max(1, innerHeight / 800));
  felt.style.setProperty("--scale", scale);
  while (scale > least + STEP / 2 && overflows()) felt.style.setProperty("--scale", (scale -= STEP));
}

function bringChoiceIntoView() {
  const changed = field.querySelector(".zone.offered");
  if (changed && changed.dataset.zone !== lastOffered) changed.scrollIntoView({ block: "nearest" });
  lastOffered = changed?.dataset.zone;
}
