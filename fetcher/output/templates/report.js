"use strict";
// Every row is already in the page, so it reads without this. This only hides and orders them.
const root = document.documentElement;
const byId = (id) => document.getElementById(id);
const [filters, search, sort, theme] = ["filters", "search", "sort", "theme"].map(byId);
const facets = [...filters.querySelectorAll("[data-facet]")];
const number = new Intl.NumberFormat("en").format;

// A name may be copied from a purl, from a Markdown report, or as PyPI also spells it.
const spelt = (text) =>
  text
    .toLowerCase()
    .replace(/%([0-7][0-9a-f])/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)))
    .replaceAll("\u2060", "")
    .replace(/[_.]/g, "-");

const groups = [...document.querySelectorAll(".group")].map((section) => ({
  section,
  list: section.querySelector(".rows"),
  rows: [...section.querySelectorAll("[data-tags]")].map((node) => ({
    node,
    tags: node.dataset.tags.split(" "),
    values: JSON.parse(node.dataset.facets ?? "null"),
  })),
}));

// A row with facets matches by a part of its name, or by the whole of a path or an advisory's id.
function has(row, word) {
  const { node, values } = row;
  row.text ??= spelt(values ? node.dataset.name : node.textContent);
  row.whole ??= [...(values?.manifest ?? []), ...(values?.advisory ?? [])].map(spelt);
  return row.text.includes(word) || row.whole.includes(word);
}

function filter() {
  const view = filters.querySelector("[name=view]:checked");
  const words = spelt(search.value).split(/\s+/).filter(Boolean);
  const chosen = facets.filter((facet) => facet.value);
  let [shown, total, skipped] = [0, 0, 0];
  for (const { section, rows } of groups) {
    let found = 0;
    for (const row of rows) {
      const matches =
        row.tags.includes(view.value) &&
        chosen.every(({ name, value }) => row.values[name]?.includes(value)) &&
        words.every((word) => has(row, word));
      row.node.hidden = !matches;
      found += matches;
    }
    section.hidden = !found;
    if (section.id === "skipped") skipped = found;
    else [shown, total] = [shown + found, total + rows.length];
  }
  const also = skipped ? `, and ${number(skipped)} skipped` : "";
  byId("shown").value = `${number(shown)} of ${number(total)} shown${also}`;
  byId("no-match").hidden = shown + skipped > 0 || filters.hidden;
  byId("meaning").textContent = view.parentNode.querySelector("small")?.textContent ?? "";
}

function order() {
  const { compare } = new Intl.Collator("en", { numeric: true });
  for (const { list, rows } of groups) {
    const keyed = rows.map(({ node }) => [node.dataset[sort.value] ?? "", node]);
    list.replaceChildren();
    for (const [, node] of keyed.sort(([a], [b]) => compare(a, b))) list.append(node);
  }
}

// The address holds the filters, so that they survive a reload and can be sent to someone.
function apply() {
  filter();
  const state = new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));
  history.replaceState(null, "", `#${state}`);
}

function restore() {
  const hash = location.hash.slice(1);
  if (hash.includes("=")) {
    const before = sort.value;
    filters.reset();
    for (const [name, value] of new URLSearchParams(hash)) {
      const control = filters.elements.namedItem(name);
      if (control) control.value = value;
    }
    // An address that was kept from an earlier report may name what this one lacks.
    for (const select of [sort, ...facets]) select.selectedIndex = Math.max(select.selectedIndex, 0);
    if (sort.value !== before) order();
  }
  filter();
  reveal(hash);
}

function showAll() {
  filters.elements.view.value = "all";
  for (const control of [search, ...facets]) control.value = "";
  apply();
}

function reveal(id) {
  const row = byId(id);
  if (!row?.matches(".row")) return;
  if (row.hidden) showAll();
  row.open = true;
  row.scrollIntoView();
  row.querySelector("summary").focus();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
function setDark(isDark) {
  root.dataset.theme = isDark ? "dark" : "light";
  theme.ariaPressed = isDark;
}

search.addEventListener("input", () => {
  // What is sought may be under any tile. One that is chosen afterwards narrows the search.
  if (search.value) filters.elements.view.value = "all";
  apply();
});
filters.addEventListener("change", ({ target }) => {
  if (target === search) return;
  if (target === sort) order();
  apply();
  const roomForRows = innerHeight - filters.getBoundingClientRect().bottom;
  if (target.name === "view" && roomForRows < innerHeight / 3) filters.scrollIntoView();
});
filters.addEventListener("submit", (event) => event.preventDefault());
byId("show-all").addEventListener("click", showAll);
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link) return;
  // The browser's own jump would take the focus off the row, and the filters off the address.
  event.preventDefault();
  if (link.hash !== "#filters") return reveal(link.hash.slice(1));
  filters.querySelector("[name=view]:checked").focus();
  filters.scrollIntoView();
});
addEventListener("hashchange", restore);
theme.addEventListener("click", () => setDark(root.dataset.theme !== "dark"));
prefersDark.addEventListener("change", () => setDark(prefersDark.matches));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.focus();
});

root.classList.add("has-script");
byId("views").disabled = false;
setDark(prefersDark.matches);
restore();
