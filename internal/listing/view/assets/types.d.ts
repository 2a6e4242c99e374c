// The JSON that package view writes, where each field is explained.
// Every array of two holds the base and then the new side.

type Both<T> = [T, T];

interface Counts { lines: number; words: number }

interface Overview {
  headline: string;
  note?: string;
  single: boolean;
  sides: Both<{ title: string; total: Counts; changed: Counts }>;
  warnings?: string[];
  methods?: MethodRow[];
}

interface MethodRow {
  name: string;
  tier: string;
  status: "same" | "changed" | "added" | "removed";
  bytes: Both<number | null>;
  perfScore: Both<number | null>;
  changedLines: number;
}

interface Detail {
  same: boolean;
  summary?: string[];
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

interface Source { path: string; text: string; given?: number }

interface EditorSetup { sources: Both<Source>; maxLength: number }
