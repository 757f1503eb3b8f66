// Places a graph's nodes in rows, each below all its inputs. An edge that skips rows gets a narrow place of its
// own in each, so that it runs between the boxes.

export const kBox = {width: 176, height: 62};
const [kGapX, kGapY, kLaneWidth, kMargin] = [18, 34, 4, 24];

const mean = (numbers) => numbers.reduce((a, b) => a + b, 0) / numbers.length;

// Moves a row's places toward where they wish to be, in that order and without overlap.
function settle(row, wishOf) {
  const wishes = new Map(row.map((place) => [place, wishOf(place)]));
  row.sort((a, b) => wishes.get(a) - wishes.get(b));
  row.forEach((place, i) => {
    const before = row[i - 1];
    place.x = Math.max(wishes.get(place), before ? before.x + (before.width + place.width) / 2 + kGapX : -Infinity);
  });
  const drift = mean(row.map((place) => place.x - wishes.get(place)));
  for (const place of row) place.x -= drift;
}

// The nodes come in an order in which each follows its inputs.
export function layOut(nodes) {
  const [rows, boxes, edges] = [[], new Map(), []];
  const add = (rank, width, above) => {
    const place = {rank, width, above, below: [], x: 0, y: kMargin / 2 + rank * (kBox.height + kGapY)};
    for (const other of above) other.below.push(place);
    (rows[rank] ??= []).push(place);
    return place;
  };
  for (const node of nodes) {
    const inputs = [...new Set(node.inputs.filter((input) => !input.feedback).map((input) => boxes.get(input.node)))];
    const rank = Math.max(-1, ...inputs.map((input) => input.rank)) + 1;
    const routes = inputs.map((input) => {
      const route = [input];
      while (route.at(-1).rank < rank - 1) route.push(add(route.at(-1).rank + 1, kLaneWidth, [route.at(-1)]));
      return route;
    });
    boxes.set(node.name, add(rank, kBox.width, routes.map((route) => route.at(-1))));
    edges.push(...routes.map((route) => [...route, boxes.get(node.name)]));
  }
  const toward = (side) => (place) => (place[side].length > 0 ? mean(place[side].map(({x}) => x)) : place.x);
  for (let pass = 0; pass < 5; pass++)
    for (const row of pass % 2 === 0 ? rows : [...rows].reverse()) settle(row, toward(pass % 2 === 0 ? "above" : "below"));

  const places = rows.flat();
  const left = Math.min(...places.map((place) => place.x - place.width / 2));
  for (const place of places) place.x += kMargin - left;
  const forward = edges.map((route) => `M${route[0].x},${route[0].y + kBox.height}` + route.slice(1).map((to, i) =>
    `C${route[i].x},${to.y - kGapY / 2} ${to.x},${to.y - kGapY / 2} ${to.x},${to.y}${i < route.length - 2 ? `v${kBox.height}` : ""}`).join(""));
  const side = (name) => [boxes.get(name).x - kBox.width / 2, boxes.get(name).y + kBox.height / 2];
  const feedback = nodes.flatMap((node) => node.inputs.filter((input) => input.feedback).map((input) => {
    const [[x1, y1], [x2, y2]] = [side(input.node), side(node.name)];
    return `M${x1},${y1}C${Math.min(x1, x2) - kMargin},${y1} ${Math.min(x1, x2) - kMargin},${y2} ${x2},${y2}`;
  }));
  return {boxes, forward, feedback, width: Math.max(...places.map((place) => place.x + place.width / 2)) + kMargin,
    height: rows.length * (kBox.height + kGapY) - kGapY + kMargin};
}
