module Reverse

open System
open Ilk.Gpu

/// Reverses each block's part of the values, and adds them all to total[0].
let blocks (values: Span<float>) (total: Span<float>) =
    let tile = Block.Shared<float>(64)
    tile[ThreadIndex.X] <- values[Grid.ThreadX]
    Block.Barrier()
    values[Grid.ThreadX] <- tile[BlockSize.X - 1 - ThreadIndex.X]
    Atomic.Add(&total[0], values[Grid.ThreadX]) |> ignore
