
/** Where a graph's blocks are, in pixels. Edges run in the gaps between them. */
class Grid {
  static gapX = 24;
  static gapY = 20;

  /** A column is as wide as its longest trap's reason. @param {Graph} graph */
  constructor({ nodes }) {
    /** @type {Map<number, {x: number, width: number}>} */
    this.columns = new Map();
    for (const { column, trap } of [...nodes].sort((a, b) => a.column - b.column)) {
      const width = Math.max(this.columns.get(column)?.width ?? 54, 16 + 6 * (trap?.length ?? 0));
      this.columns.set(column, { x: 0, width });
    }
    this.width = Grid.gapX;
    for (const column of this.columns.values()) {
      column.x = this.width;
      this.width += column.width + Grid.gapX;
    }
    this.blockHeight = nodes.some((block) => block.trap) ? 30 : 22;
    this.height = nodes.reduce((most, block) => Math.max(most, this.box(block).y), 0) + this.blockHeight + Grid.gapY;
  }

  /** @param {Block} block */
  box(block) {
    const { x = 0, width = 0 } = this.columns.get(block.column) ?? {};
    return { x, y: Grid.gapY + block.row * (this.blockHeight + Grid.gapY), width, height: this.blockHeight };
  }

  /**
   * Routes an edge so that it crosses no block. Long edges to one block share a lane.
   * @param {Block} from @param {Block} to @param {number} lane
   * @param {boolean} clear whether nothing lies between the two
   */
  edgePath(from, to, lane, clear) {
    const [a, b] = [this.box(from), this.box(to)];
    const [x1, y1, x2, y2] = [a.x + a.width / 2, a.y + a.height, b.x + b.width / 2, b.y];
    if (clear || to.row === from.row + 1) {
      const lean = Math.sign(x2 - x1) * 14;
      return `M${x1 + lean} ${y1}L${x2 - lean} ${y2}`;
    }
    const side = to.row > from.row ? 1 : -1; // down on the right of the target, and up on its left
    const gutter = x2 + side * (b.width / 2 + 4 + lane * 4);
    const out = x1 + Math.sign(gutter - x1) * 8;
    return `M${out} ${y1}v${4 + lane}H${gutter}V${y2 - 9}H${x2 + side * 8}V${y2}`;
  }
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
  const grid = new Grid(graph);

  graph.nodes.forEach((block, i) => {
    for (const s of block.succs ?? []) {
      const [to, hot] = [graph.nodes[s], nextHot.get(i) === s];
      const back = to.row <= block.row;
      const edge = shape("path", { class: `edge${hot ? " hot" : ""}${back ? " back" : ""}`, d: grid.edgePath(block, to, s % 5, hot && !back) });
      (hot ? hotEdges : edges).append(edge);
      touching[i].push(edge);
      touching[s].push(edge);
    }
    const node = drawBlock(block, grid, graph.weighted, nextHot.has(i));
    /** @param {boolean} on */
    const light = (on) => touching[i].forEach((edge) => edge.classList.toggle("lit", on));
    node.onmouseenter = node.onfocus = () => light(true);
    node.onmouseleave = node.onblur = () => light(false);
    node.onclick = () => choose(block);
    node.onkeydown = (event) => event.key !== "Enter" || choose(block);
    blocks.append(node);
  });

  const arrow = shape(
    "marker",
    { id: "arrow", viewBox: "0 0 6 6", refX: 5, refY: 3, markerWidth: 6, markerHeight: 6, markerUnits: "userSpaceOnUse", orient: "auto" },
    shape("path", { d: "M0 0L6 3L0 6z" }),
  );
  return shape("svg", { viewBox: `0 0 ${grid.width} ${grid.height}` }, arrow, edges, hotEdges, blocks);
}

/** @param {Block} block @param {Grid} grid @param {boolean} weighted @param {boolean} hot */
function drawBlock(block, grid, weighted, hot) {
  const { x, y, width, height } = grid.box(block);
  const facts = [block.label, weighted && `frequency ${block.weight}`, block.trap && `trap: ${block.trap}`, block.changed && "changed"];
  const node = shape(
    "g",
    { class: ["block", hot && "hot", block.trap && "trap", weighted && "shaded"].filter(Boolean).join(" "), transform: `translate(${x} ${y})`, tabindex: 0, "data-line": block.line },
    shape("title", {}, facts.filter(Boolean).join(", ")),
    shape("rect", { width, height, rx: block.trap ? 11 : 4 }),
    shape("text", { x: width / 2, y: block.trap ? 9 : height / 2 }, block.label),
  );
  if (block.trap) node.append(shape("text", { class: "reason", x: width / 2, y: 21 }, block.trap));
  if (block.changed) node.append(shape("circle", { cx: width - 1, cy: 1, r: 4 }));
  node.style.setProperty("--heat", `${block.heat * 100}%`);
  return node;
}

/** @param {Graph} graph */
function describeGraph(graph) {
  const traps = graph.nodes.filter((block) => block.trap).length;
  const facts = [plural(graph.nodes.length, "block"), traps && plural(traps, "trap"), !graph.weighted && "no frequencies"];
  return facts.filter(Boolean).join(", ");
}
