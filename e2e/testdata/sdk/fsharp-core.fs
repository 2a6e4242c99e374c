// FSharp.Core is a .NET Standard library that leans on reflection and tail calls.
module Program

open Microsoft.FSharp.Linq.RuntimeHelpers
open Microsoft.FSharp.Reflection

type Tree =
    | Leaf
    | Node of Tree * int * Tree

type Person = { Name: string; Age: int option }

let rec sum tree k =
    match tree with
    | Leaf -> k 0L
    | Node(l, n, r) -> sum l (fun a -> sum r (fun b -> k (a + int64 n + b)))

let counter =
    MailboxProcessor.Start(fun inbox ->
        let rec loop total =
            async {
                let! (n, reply: AsyncReplyChannel<int>) = inbox.Receive()
                reply.Reply(total + n)
                return! loop (total + n)
            }
        loop 0)

[<EntryPoint>]
let main _ =
    printfn "%A" (Map [ 1, { Name = "Ann"; Age = Some 3 } ], set [ 'b'; 'a' ], Node(Leaf, 1, Leaf), array2D [ [ 1.5 ] ])
    printfn "%08.3f|%-5d|%x|%s" System.Math.PI 42 255 $"{[ 1; 2 ] < [ 1; 3 ]}"
    printfn "%d" (sum (List.fold (fun t n -> Node(t, n, Leaf)) Leaf [ 1..300000 ]) id)
    printfn "%A" [ for case in FSharpType.GetUnionCases typeof<Tree> -> case.Name ]
    printfn "%A" (LeafExpressionConverter.EvaluateQuotation <@ List.map (fun x -> x * x) [ 1; 2; 3 ] @>)
    printfn "%A" (query { for n in 1..9 do
                          where (n % 4 = 1)
                          sortByDescending n } |> Seq.toList)
    printfn "%d" ([ for n in 1..20 -> counter.PostAndAsyncReply(fun r -> n, r) ] |> Async.Parallel |> Async.RunSynchronously |> Array.max)
    printfn "%s" (task { let! s = async { return "done" } in return s }).Result
    0
