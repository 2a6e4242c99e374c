// Solves puzzles by backtracking over bit masks and spans.
using System;
using System.Numerics;

static class Program
{
    static long guesses;

    static int Box(int cell) => cell / 27 * 3 + cell % 9 / 3;

    static void Toggle(Span<int> used, int cell, int bit)
    {
        used[cell / 9] ^= bit;
        used[9 + cell % 9] ^= bit;
        used[18 + Box(cell)] ^= bit;
    }

    // Count fills the board with its last solution if it stops at the limit.
    static int Count(Span<byte> board, Span<int> used, int limit)
    {
        int best = -1, choices = 0, fewest = 10;
        for (int cell = 0; cell < board.Length && fewest > 1; cell++)
        {
            if (board[cell] != 0)
                continue;
            int free = ~(used[cell / 9] | used[9 + cell % 9] | used[18 + Box(cell)]) & 0x1FF;
            if (BitOperations.PopCount((uint)free) < fewest)
                (best, choices, fewest) = (cell, free, BitOperations.PopCount((uint)free));
        }
        if (best < 0)
            return 1;
        int found = 0;
        for (; choices != 0; choices &= choices - 1)
        {
            int bit = choices & -choices;
            guesses++;
            board[best] = (byte)(1 + BitOperations.TrailingZeroCount(bit));
            Toggle(used, best, bit);
            if ((found += Count(board, used, limit - found)) >= limit)
                return found;
            Toggle(used, best, bit);
        }
        board[best] = 0;
        return found;
    }

    static int Solve(Span<byte> board, int limit)
    {
        Span<int> used = stackalloc int[27];
        for (int cell = 0; cell < board.Length; cell++)
            if (board[cell] != 0)
                Toggle(used, cell, 1 << board[cell] - 1);
        return Count(board, used, limit);
    }

    static void Main()
    {
        var random = new Random(3);
        int clues = 0;
        for (int puzzle = 0; puzzle < 600; puzzle++)
        {
            var board = new byte[81];
            for (byte digit = 1; digit <= 9; digit++)
                board[digit - 1] = digit;
            random.Shuffle(board.AsSpan(0, 9));
            Solve(board, 1);
            for (int attempt = 0; attempt < 150; attempt++)
            {
                int cell = random.Next(81);
                (byte digit, board[cell]) = (board[cell], (byte)0);
                if (digit != 0 && Solve((byte[])board.Clone(), 2) > 1)
                    board[cell] = digit;
            }
            clues += 81 - board.AsSpan().Count((byte)0);
        }
        Console.WriteLine($"{clues} clues after {guesses} guesses");
    }
}
