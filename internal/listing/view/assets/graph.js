
/** The graph's grid, in pixels. Edges run in the gaps between the blocks. */
const grid = { width: 54, height: 22, gapX: 24, gapY: 20 };

/** @param {Block} block */
function corner(block) {
  return { x: block.column * (grid.width + grid.gapX), y: block.row * (grid.height + grid.gapY) };
}

/**
 * Routes an edge so that it crosses no block. Long edges to one block share a lane.
 * @param {Block} from @param {Block} to @param {number} lane
 * @param {boolean} clear whether nothing lies between the two
 */
function edgePath(from, to, lane, clear) {
  const [a, b] = [corner(from), corner(to)];
  const [x1, y1, x2, y2] = [a.x + grid.width / 2, a.y + grid.height, b.x + grid.width / 2, b.y];
  if (clear || to.row === from.row + 1) {
    const lean = Math.sign(x2 - x1) * 14;
    return `M${x1 + lean} ${y1}L${x2 - lean} ${y2}`;
  }
  const side = to.row > from.row ? 1 : -1; // down on the right of the target, and up on its left
  const gutter = x2 + side * (grid.width / 2 + 4 + lane * 4);
  const out = x1 + Math.sign(gutter - x1) * 8;
  return `M${out} ${y1}v${4 + lane}H${gutter}V${y2 - 9}H${x2 + side * 8}V${y2}`;
}

/**
 * Draws a control-flow graph.
 * @param {Graph} graph
 * @param {(block: Block) => void} choose
 */
function drawGraph(graph, choose) {
  const path = graph.hotPath ?? [];
  const nextHot = new Map(path.map((block, i) => [block, path[i + 1]]));
  const [edges, hotEdges, blocks] = [shape("g", {}), shape("g", {}), shape("g", {})];
  /** @type {Element[][]} */
  const touching = graph.nodes.map(() => []);
  let [left, right, bottom] = [Infinity, -Infinity, 0];

  graph.nodes.forEach((block, i) => {
    for (const s of block.succs ?? []) {
      const [to, hot] = [graph.nodes[s], nextHot.get(i) === s];
      const back = to.row <= block.row;
      const edge = shape("path", { class: `edge${hot ? " hot" : ""}${back ? " back" : ""}`, d: edgePath(block, to, s % 5, hot && !back) });
      (hot ? hotEdges : edges).append(edge);
      touching[i].push(edge);
      touching[s].push(edge);
    }
    const { x, y } = corner(block);
    [left, right, bottom] = [Math.min(left, x), Math.max(right, x), Math.max(bottom, y)];
    const node = drawBlock(block, graph.weighted, nextHot.has(i));
    /** @param {boolean} on */
    const light = (on) => touching[i].forEach((edge) => edge.classList.toggle("lit", on));
    node.onmouseenter = node.onfocus = () => light(true);
    node.onmouseleave = node.onblur = () => light(false);
    node.onclick = () => choose(block);
    node.onkeydown = (event) => event.key !== "Enter" || choose(block);
    blocks.append(node);
  });

  const [width, height] = [right - left + grid.width + 2 * grid.gapX, bottom + grid.height + 2 * grid.gapY];
  const arrow = shape(
    "marker",
    { id: "arrow", viewBox: "0 0 6 6", refX: 5, refY: 3, markerWidth: 6, markerHeight: 6, markerUnits: "userSpaceOnUse", orient: "auto" },
    shape("path", { d: "M0 0L6 3L0 6z" }),
  );
  return shape("svg", { width, height, viewBox: `${left - grid.gapX} ${-grid.gapY} ${width} ${height}` }, arrow, edges, hotEdges, blocks);
}

/** @param {Block} block @param {boolean} weighted @param {boolean} hot */
function drawBlock(block, weighted, hot) {
  const { x, y } = corner(block);
  const facts = [block.label, weighted && `frequency ${block.weight}`, block.trap && `trap: ${block.trap}`, block.changed && "changed"];
  const node = shape(
    "g",
    { class: `block${hot ? " hot" : ""}${block.trap ? " trap" : ""}`, transform: `translate(${x} ${y})`, tabindex: 0, "data-line": block.line },
    shape("title", {}, facts.filter(Boolean).join(", ")),
    shape("rect", { width: grid.width, height: grid.height, rx: block.trap ? 11 : 4 }),
    shape("text", { x: grid.width / 2, y: grid.height / 2 }, block.label),
  );
  if (block.changed) node.append(shape("circle", { cx: grid.width - 1, cy: 1, r: 4 }));
  node.style.setProperty("--heat", `${block.heat * 100}%`);
  return node;
}

/** @param {Graph} graph */
function describeGraph(graph) {
  const traps = graph.nodes.filter((block) => block.trap).length;
  const facts = [plural(graph.nodes.length, "block"), traps && plural(traps, "trap"), !graph.weighted && "no frequencies"];
  return facts.filter(Boolean).join(", ");
}
