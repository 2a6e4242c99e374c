// Rows are stored in a file and queried through libsqlite3, which calls a function written in C#.
using System;
using System.IO;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

static unsafe class Program
{
    const string Library = "libsqlite3.so.0";
    const int Row = 100, Utf8 = 1;
    const nint Transient = -1;

    class Database() : SafeHandleZeroOrMinusOneIsInvalid(true) { protected override bool ReleaseHandle() => sqlite3_close_v2(handle) == 0; }
    class Statement() : SafeHandleZeroOrMinusOneIsInvalid(true) { protected override bool ReleaseHandle() => sqlite3_finalize(handle) == 0; }

    delegate int RowHandler(nint state, int columns,
        [MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 1)] string[] values, [MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 1)] string[] names);

    [DllImport(Library)] static extern int sqlite3_open(string path, out Database db);
    [DllImport(Library)] static extern int sqlite3_close_v2(nint db);
    [DllImport(Library)] static extern int sqlite3_exec(Database db, string sql, RowHandler each, nint state, nint error);
    [DllImport(Library)] static extern nint sqlite3_errmsg(Database db);
    [DllImport(Library)] static extern int sqlite3_prepare_v2(Database db, string sql, int bytes, out Statement statement, nint rest);
    [DllImport(Library)] static extern int sqlite3_finalize(nint statement);
    [DllImport(Library)] static extern int sqlite3_step(Statement statement);
    [DllImport(Library)] static extern int sqlite3_reset(Statement statement);
    [DllImport(Library)] static extern int sqlite3_bind_double(Statement statement, int index, double value);
    [DllImport(Library)] static extern int sqlite3_bind_blob(Statement statement, int index, byte[] value, int bytes, nint free);
    [DllImport(Library, CharSet = CharSet.Unicode)] static extern int sqlite3_bind_text16(Statement statement, int index, string value, int bytes, nint free);
    [DllImport(Library)] static extern double sqlite3_column_double(Statement statement, int index);
    [DllImport(Library)] static extern nint sqlite3_column_text(Statement statement, int index);
    [DllImport(Library)] static extern double sqlite3_value_double(nint value);
    [DllImport(Library)] static extern void sqlite3_result_double(nint context, double value);
    [DllImport(Library)] static extern int sqlite3_create_function(Database db, string name, int arguments, int encoding, nint state,
        delegate* unmanaged<nint, int, nint*, void> function, nint step, nint final);

    [UnmanagedCallersOnly]
    static void WithTax(nint context, int count, nint* arguments) => sqlite3_result_double(context, sqlite3_value_double(arguments[0]) * 1.25);

    static void Execute(Database db, string sql)
    {
        if (sqlite3_exec(db, sql, (_, _, values, names) => { Console.WriteLine($"{string.Join(",", names)}: {string.Join(",", values)}"); return 0; }, 0, 0) != 0)
            Console.WriteLine(Marshal.PtrToStringUTF8(sqlite3_errmsg(db)));
    }

    static void Store(Database db)
    {
        Execute(db, "create table goods(name text, price real, code blob); begin");
        sqlite3_prepare_v2(db, "insert into goods values(?, ?, ?)", -1, out var insert, 0);
        using (insert)
        {
            for (int i = 0; i < 100; i++)
            {
                sqlite3_bind_text16(insert, 1, "café " + i % 3, -1, Transient);
                sqlite3_bind_double(insert, 2, i / 2.0);
                sqlite3_bind_blob(insert, 3, [(byte)i, 255], 2, Transient);
                sqlite3_step(insert);
                sqlite3_reset(insert);
            }
        }
        Execute(db, "commit");
    }

    static void Query(Database db)
    {
        sqlite3_create_function(db, "with_tax", 1, Utf8, 0, &WithTax, 0, 0);
        sqlite3_prepare_v2(db, "select name, sum(with_tax(price)) from goods group by name order by name", -1, out var totals, 0);
        using (totals)
        {
            while (sqlite3_step(totals) == Row)
                Console.WriteLine($"{Marshal.PtrToStringUTF8(sqlite3_column_text(totals, 0))} {sqlite3_column_double(totals, 1)}");
        }
        Execute(db, "select name, hex(code) as code, null as empty from goods order by price desc limit 2");
        Execute(db, "select * from absent");
    }

    static void Main()
    {
        string path = Path.GetTempFileName();
        foreach (var work in new[] { Store, Query })
        {
            sqlite3_open(path, out var db);
            using (db) work(db);
        }
        File.Delete(path);
    }
}
