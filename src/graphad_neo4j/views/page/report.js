"use strict";
// The page is complete without this. It adds browsing, zooming and export, and writes no markup.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const list = document.querySelector(".list");
const rows = all(".list tbody tr");
const caseOf = (row) => document.getElementById(row.dataset.case);
const prepared = new WeakSet();

function tool(caption, label, action) {
  const button = document.createElement("button");
  Object.assign(button, { type: "button", className: "tool panzoom-exclude", onclick: action });
  return Object.assign(button, { textContent: caption, title: label });
}

/** Lights up one node's relationships in the drawing, the timeline and the evidence. */
function highlight(article, node) {
  const near = new Set([node]);
  for (const link of all(":is(.stage, .timeline, .evidence) [data-source]", article)) {
    const ends = [link.dataset.source, link.dataset.target];
    const lit = link.classList.toggle("lit", ends.includes(node));
    link.classList.toggle("dimmed", node !== undefined && !lit && link.matches(".arrow"));
    if (lit) ends.forEach((end) => near.add(end));
  }
  for (const dot of all(":is(.stage, .timeline) [data-node]", article)) {
    dot.classList.toggle("lit", dot.dataset.node === node);
    dot.classList.toggle("dimmed", node !== undefined && !near.has(dot.dataset.node));
  }
}

function prepare(article) {
  const stage = article.querySelector(".stage");
  if (!stage || prepared.has(article)) return;
  prepared.add(article);
  const view = Panzoom(stage.firstElementChild, { canvas: true, minScale: 1, maxScale: 8, panOnlyWhenZoomed: true, touchAction: "pan-y" });
  stage.addEventListener("wheel", (event) => event.ctrlKey && view.zoomWithWheel(event));
  const zoom = Object.assign(document.createElement("div"), { className: "zoom" });
  zoom.append(
    tool("+", "Zoom in", () => view.zoomIn({ step: 0.5 })),
    tool("−", "Zoom out", () => view.zoomOut({ step: 0.5 })),
    tool("Fit", "Show all", () => view.reset()),
  );
  stage.append(zoom);

  let pinned;
  const nodeAt = (event) => event.target.closest(":is(.stage, .timeline) [data-node]")?.dataset.node;
  article.onpointerover = (event) => highlight(article, nodeAt(event) ?? pinned);
  article.onclick = (event) => event.target.matches(".tool") || highlight(article, (pinned = nodeAt(event)));
  if (list) article.firstElementChild.prepend(tool("Export", "Save this case as a file of its own", () => save(article)));
}

/** Downloads this page with one case, and with how the run was made. */
function save(article) {
  highlight(article);
  const page = document.documentElement.cloneNode(true);
  const copy = article.cloneNode(true);
  page.querySelector(".articles").replaceChildren(copy);
  for (const each of all(".whole, .zoom, .tool", page)) each.remove();
  for (const each of all(".stage > svg", page)) each.removeAttribute("style");
  page.querySelector("title").textContent = article.querySelector("h3").textContent;
  const href = URL.createObjectURL(new Blob(["<!doctype html>\n", page.outerHTML], { type: "text/html" }));
  Object.assign(document.createElement("a"), { href, download: `${article.id}.html` }).click();
}

function show(row) {
  for (const each of all(".shown")) each.classList.remove("shown");
  if (!row) return;
  for (const each of [row, caseOf(row)]) each.classList.add("shown");
  prepare(caseOf(row));
}

function search(text) {
  const isPattern = all("[data-search]").some((each) => each.dataset.search === text);
  const words = text.toLowerCase().split(/\s+/);
  for (const row of rows) {
    row.words ??= all("header > :not(.tool), .verdict, h4, .members", caseOf(row)).map((each) => each.textContent).join(" ").toLowerCase();
    const fits = isPattern ? row.querySelector("a").text === text : words.every((word) => row.words.includes(word));
    row.hidden = caseOf(row).hidden = !fits;
  }
  const found = all("tbody tr:not([hidden])", list);
  list.querySelector("input").value = text;
  list.querySelector("output").value = text ? `${found.length} of ${rows.length} match.` : "";
  show(found[0]);
}

function sort(header) {
  const isNumber = header.matches(".number");
  const usual = isNumber && header.cellIndex ? "descending" : "ascending";
  const order = header.ariaSort ? (header.ariaSort === "ascending" ? "descending" : "ascending") : usual;
  for (const each of all("th", list)) each.ariaSort = each === header ? order : null;
  const value = (row) => row.cells[header.cellIndex].dataset.value ?? row.cells[header.cellIndex].textContent;
  const compare = (a, b) => (isNumber ? value(a) - value(b) : value(a).localeCompare(value(b)));
  const sorted = rows.toSorted((a, b) => (order === "ascending" ? compare(a, b) : compare(b, a)));
  list.querySelector("tbody").append(...sorted);
}

function follow() {
  const row = rows.find((each) => `#${each.dataset.case}` === location.hash);
  if (!row) return;
  if (row.hidden) search("");
  show(row);
  const top = caseOf(row).getBoundingClientRect().top;
  if (top < 0 || top > innerHeight / 2) caseOf(row).scrollIntoView();
}

for (const link of all(".case a")) if (!document.getElementById(link.hash.slice(1))) link.removeAttribute("href");
if (list) {
  document.querySelector(".articles").classList.add("browsing");
  list.querySelector("input").oninput = (event) => search(event.target.value);
  for (const header of all("th", list)) header.onclick = () => sort(header);
  for (const button of all("[data-search]")) button.onclick = () => search(button.dataset.search);
  for (const row of rows) row.onclick = () => ((location.hash = row.dataset.case), follow());
  addEventListener("hashchange", follow);
  show(rows[0]);
  follow();
} else {
  all(".case").forEach(prepare);
}
