// The JSON that package view writes, where each field is explained.
// Every array of two holds the base and then the new side.

type Both<T> = [T, T];

interface Counts { lines: number; words: number }

interface Overview {
  headline: string;
  note?: string;
  raw: boolean;
  single: boolean;
  sides: Both<{ title: string; total: Counts; changed: Counts }>;
  warnings?: string[];
  methods?: MethodRow[];
}

interface MethodRow {
  name: string;
  tier: string;
  status: "same" | "changed" | "added" | "removed";
  titles: Both<string>;
  damaged?: boolean;
  bytes: Both<number | null>;
  perfScore: Both<number | null>;
  changedLines: number;
}

interface Detail {
  same: boolean;
  summaries: Both<string[] | null>;
  sides: Both<Listing | null>;
  rows?: [base: number, new_: number, op: number][];
  hunks?: [start: number, end: number][];
}

interface Listing { firstLine: number; lines: Piece[][]; symbols: Sym[]; graph?: Graph }

/** Text, class, symbol, and whether it changed. */
interface Piece { t: string; c?: string; s?: number; x?: boolean }

interface Sym { name: string; line: number; method: number; homes?: number[] }

interface Graph { weighted: boolean; nodes: Block[]; hotPath?: number[] }

interface Block {
  label: string;
  line: number;
  weight: number;
  heat: number;
  trap?: string;
  changed?: boolean;
  succs?: number[];
  row: number;
  column: number;
}

interface Source { path: string; text: string; given?: number; unreadable?: boolean }

interface EditorSetup { sources: Both<Source>; maxLength: number }

// What the page itself keeps, for a reload or a step back.

/** What is to be compared, and the address of the server that was given any files. */
interface Draft { sources: Both<Source>; raw: boolean; pairs: Both<string>[]; address: string }

/** Where the reader is in a method. */
interface Place {
  pair: number;
  shown: Uint8Array;
  target: number;
  marked?: { side: number; id: number };
  graphSide: number;
}

/** An entry of the tab's history. Depth counts the page's own entries before it. */
interface Visit { method: string; chosen: boolean; place?: Place; scroll: number; depth: number; pressed: string[]; filter: string }

// The JSON of package explanation.

interface Explanation {
  headline: string;
  report: { program: string; notices: string[]; lines: HotLine[] };
  facts: (string[] | null)[];
  detail: { spots: Spot[] | null; files: Record<string, string[] | null>; code: MachineCode[] | null };
}

interface Spot { file?: string; line?: number; method: string; label: string; time_percent: number; allocation_percent: number }

interface HotLine extends Spot { source?: string; remarks: { text: string }[] }

interface MachineCode { title: string; time: number; rows: MachineRow[] }

interface MachineRow { label?: string; mnemonic?: string; operands?: string; comment?: string; time?: number; spots?: number[] }
