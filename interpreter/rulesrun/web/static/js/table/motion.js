// Lets pieces fly and turn over. Pieces have no identity, so a flight is matched by its face or else by a back.

const calm = matchMedia("(prefers-reduced-motion: reduce)");
const FLIGHT = { duration: 380, easing: "cubic-bezier(.2, .7, .3, 1)", fill: "backwards" };

function survey() {
  const zones = new Map();
  for (const zone of document.querySelectorAll("#felt .zone")) {
    const pieces = [...zone.querySelectorAll("[data-spot]")].map((element) => ({
      element,
      spot: element.dataset.spot,
      face: element.dataset.face ?? null,
      box: element.getBoundingClientRect(),
    }));
    zones.set(zone.dataset.zone, {
      pieces,
      box: zone.getBoundingClientRect(),
      isGrid: zone.matches(".as-grid"),
    });
  }
  return zones;
}

export function withMotion(flights, redraw) {
  if (calm.matches || document.hidden) return redraw();
  const before = survey();
  redraw();
  const after = survey();
  const flown = new Set();
  flights.forEach((flight, index) => {
    const free = after.get(flight.to)?.pieces.filter((piece) => !flown.has(piece)) ?? [];
    const arrived = free.findLast(({ face }) => face === flight.piece) ?? free.findLast(({ face }) => !face);
    if (!arrived) return;
    flown.add(arrived);
    fly(arrived, origin(flight, before.get(flight.from)), (index * 240) / Math.max(flights.length, 6));
  });
  for (const [id, { pieces, isGrid }] of after) {
    for (const piece of isGrid ? pieces : []) {
      const earlier = before.get(id)?.pieces.find(({ spot }) => spot === piece.spot);
      if (earlier && earlier.face !== piece.face && !flown.has(piece)) turnOver(piece);
    }
  }
}

function origin({ piece, from, from_place }, zone) {
  const atPlace = zone?.pieces.find(({ spot }) => spot === `${from}:${from_place - 1}`);
  const withFace = zone?.pieces.find(({ face }) => piece && face === piece);
  return (
    (withFace ?? atPlace ?? zone)?.box ?? document.querySelector(".centre-ground").getBoundingClientRect()
  );
}

function fly({ element, box }, start, delay) {
  const x = start.left + start.width / 2 - box.left - box.width / 2;
  const y = start.top + start.height / 2 - box.top - box.height / 2;
  element.animate(
    [
      { transform: `translate(${x}px, ${y}px)`, zIndex: 5 },
      { transform: "none", zIndex: 5 },
    ],
    { ...FLIGHT, delay },
  );
}

function turnOver({ element }) {
  element.animate([{ transform: "scaleX(0)" }, { transform: "none" }], { duration: 200, easing: "ease-out" });
  element.scrollIntoView({ block: "nearest" });
}
