// As Corpus.cs, for what the F# compiler writes.
module Corpus

open System

[<Struct>]
type Point = { X: float32; Y: float32 }

[<Struct>]
type Shape =
    | Circle of radius: int
    | Box of width: int * height: int

let saxpy (a: float32) (x: ReadOnlySpan<float32>) (y: Span<float32>) =
    for i in 0 .. y.Length - 1 do
        y[i] <- a * x[i] + y[i]

let rec gcd (a: uint64) (b: uint64) = if b = 0UL then a else gcd b (a % b)

let rec private even (n: int) = n = 0 || odd (n - 1)
and private odd (n: int) = n <> 0 && even (n - 1)

let parity (n: byte) = even (int n % 40)

let area (a: int) (b: int) =
    match (if a > b then Circle a else Box(a, b)) with
    | Circle r -> 3 * r * r
    | Box(w, h) -> w * h

let mirror (p: Point) = { p with X = -p.Y }

let limits (a: float) (b: float) = max (abs a) (sqrt b) + float (min (int a) 7)

let total (values: ReadOnlySpan<int>) =
    let mutable sum = 0L
    for v in values do
        sum <- sum + int64 v
    sum

let strided (n: byte) =
    let mutable sum = 0
    for i in 0 .. 3 .. int n do
        sum <- sum + i
    sum

let fails (a: int) =
    if a = 1 then failwith "one"
    elif a = 2 then invalidArg "a" "two"
    elif a = 3 then raise (TimeoutException())
    else Checked.(+) a 1
