// The tables that this browser set up. Only it is ever told all of their links.

import { h, withCode } from "./dom.js";

const STORE = "rulesrun.tables";

export async function call(method, path, body) {
  const response = await fetch(path, { method, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.refusal ?? `The server answered ${response.status}.`);
  return answer;
}

export function invitations() {
  try {
    return [...JSON.parse(localStorage.getItem(STORE) ?? "[]")];
  } catch {
    return [];
  }
}

function store(list) {
  try {
    localStorage.setItem(STORE, JSON.stringify(list));
  } catch {
    // Without storage the links still work; the lobby just cannot list them.
  }
}

export const remember = (invitation) => store([invitation, ...invitations()].slice(0, 200));

export const forget = ({ host_key }) => store(invitations().filter((known) => known.host_key !== host_key));

export const invitationWith = (path) =>
  invitations().find(
    (known) => known.spectator_link === path || known.seats.some(({ link }) => link === path),
  );

export function linkList(invitation) {
  const people = invitation.seats.filter((seat) => seat.link);
  const isLocal = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
  return [
    h("p.muted", "Send each person their own link. Whoever has a link sees that seat's pieces and plays it."),
    isLocal &&
      h(
        "p.muted",
        withCode("These links work on this computer only. For others, serve with `--host 0.0.0.0`."),
      ),
    h(
      ".links",
      people.map((seat) => linkRow(seat.name, seat.link, "Sit down")),
      linkRow("Spectators", invitation.spectator_link, "Watch"),
    ),
  ];
}

function linkRow(name, path, verb) {
  const address = h("input", {
    readonly: true,
    value: location.origin + path,
    "aria-label": `Link for ${name}`,
  });
  async function copy({ target }) {
    address.select();
    // The clipboard is only offered to https and localhost.
    await (navigator.clipboard?.writeText(address.value) ?? document.execCommand("copy"));
    target.textContent = "Copied";
  }
  return h(
    ".link",
    h("strong", name),
    address,
    h("button", { onclick: copy }, "Copy"),
    h("a.button.primary", { href: path, "aria-label": `${verb}: ${name}` }, verb),
  );
}
