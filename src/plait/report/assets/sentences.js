"use strict";
// Users' text reaches the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const { given, systems, rankings, classes } = JSON.parse(byId("data").textContent);
const PAGE = 50;
const paired = systems.length > 1;
const fold = (text) => text.normalize("NFC").toLocaleLowerCase(systems[0].lang);
const textOf = (pieces) => pieces.map((piece) => (Array.isArray(piece) ? piece[0] : piece)).join("");
let waiting = []; // the rows that are chosen but not yet drawn

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) node.append(child);
  return node;
}

function fill(id, labels, chosen = 0) {
  byId(id).replaceChildren(...labels.map((label) => new Option(label)));
  byId(id).selectedIndex = chosen;
}

// The reader's choices. `merit` is higher for a better sentence, whichever way the metric runs.
function view() {
  const { scores, sign, title } = rankings[byId("ranking").selectedIndex];
  const sides = (paired ? ["left", "right"] : ["left"]).map((id) => byId(id).selectedIndex);
  const merit = (row, side) => sign * scores[side][row];
  const lead = (row) => merit(row, sides[0]) - merit(row, sides.at(-1));
  return { scores, title, sides, merit, lead };
}

function orders({ sides, merit, lead }) {
  const [left, right] = sides.map((side) => systems[side].name);
  const both = (row) => merit(row, sides[0]) + merit(row, sides.at(-1));
  const wins = [
    [`where ${right} wins`, lead],
    [`where ${left} wins`, (row) => -lead(row)],
  ];
  return [
    ...(paired ? wins : []),
    ["the worst", both],
    ["the best", (row) => -both(row)],
    ["the first lines", (row) => row],
  ];
}

const marked = (word, name) => element("mark", { className: name, title: classes[name] }, word);
const sentence = ({ dir, lang }, parts) => element("p", { className: "text", dir, lang }, ...parts);

function drawOutput(row, side, { scores, title, sides, merit }) {
  const system = systems[side];
  const won = sides.some((other) => merit(row, side) > merit(row, other));
  const label = element(
    "p",
    { className: won ? "small won" : "small" },
    element("bdi", {}, system.name),
    ` · ${title} ${scores[side][row]}${won ? " · wins" : ""}`,
  );
  const parts = system.pieces[row].map((piece) => (Array.isArray(piece) ? marked(...piece) : piece));
  const cell = element("div", { className: "output" }, label, sentence(system, parts));
  if (system.missing[row].length) {
    const words = system.missing[row].flatMap((word) => [" ", marked(word, "missing")]);
    const list = element("bdi", { dir: system.dir, lang: system.lang }, ...words.slice(1));
    cell.append(element("p", { className: "small" }, "Missing: ", list));
  }
  return cell;
}

function drawRow(row, choices) {
  const texts = given.flatMap((column, index) => [
    element("p", { className: "small" }, index ? column.name : `Line ${row + 1} · ${column.name}`),
    sentence(column, [column.lines[row]]),
  ]);
  const outputs = choices.sides.map((side) => drawOutput(row, side, choices));
  return element("article", {}, element("div", {}, ...texts), ...outputs);
}

function showMore() {
  const choices = view();
  byId("rows").append(...waiting.splice(0, PAGE).map((row) => drawRow(row, choices)));
  byId("more").hidden = waiting.length === 0;
}

function tally(rows, { sides, lead }) {
  const count = (test) => rows.filter(test).length.toLocaleString("en");
  const total = `Sentences: ${count(() => true)}.`;
  if (!paired) return total;
  const [left, right] = sides.map((side) => systems[side].name);
  return (
    `${total} ${left} wins ${count((row) => lead(row) > 0)}, ` +
    `${right} wins ${count((row) => lead(row) < 0)}, ties: ${count((row) => lead(row) === 0)}.`
  );
}

function update() {
  const choices = view();
  const sorts = orders(choices);
  fill("order", sorts.map(([label]) => label), Math.max(byId("order").selectedIndex, 0));
  const [, key] = sorts[byId("order").selectedIndex];
  const query = fold(byId("search").value);
  const texts = (row) => [
    ...given.map((column) => column.lines[row]),
    ...choices.sides.map((side) => textOf(systems[side].pieces[row])),
  ];
  waiting = [...given[0].lines.keys()]
    .filter((row) => !query || texts(row).some((text) => fold(text).includes(query)))
    .sort((one, other) => key(one) - key(other));
  byId("tally").textContent = tally(waiting, choices);
  byId("rows").replaceChildren();
  showMore();
}

const names = systems.map((system) => system.name);
fill("left", names);
fill("right", names, paired ? 1 : 0);
fill("ranking", rankings.map((ranking) => ranking.title));
byId("left").parentElement.hidden = byId("right").parentElement.hidden = systems.length < 3;
document.querySelector(".controls").addEventListener("input", update);
byId("more").addEventListener("click", showMore);
update();
