// Prints what .NET says of a seeded sample of strings, one case to a line: the operation, the culture, and the rest.
// The argument scales the sample, and is its seed.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;

static class Sweep
{
    static readonly TextWriter Out = new StreamWriter(Console.OpenStandardOutput());
    static Random random;

    static readonly string[] MostUsed =
    [
        "", "en-US", "en-GB", "en-IN", "zh-CN", "zh-TW", "es-ES", "es-MX", "hi-IN", "ar-SA", "ar-EG", "pt-BR", "pt-PT", "bn-BD", "ru-RU", "ja-JP", "de-DE", "fr-FR",
        "fr-CA", "ko-KR", "it-IT", "tr-TR", "vi-VN", "id-ID", "pl-PL", "uk-UA", "nl-NL", "fa-IR", "th-TH", "sv-SE", "cs-CZ", "he-IL", "da-DK",
    ];

    // Names that select an order which no language has by default, or that .NET accepts without one.
    static readonly string[] AlternateSorts =
    [
        "de-DE_phoneb", "de-DE_phonebook", "de-AT_phonebook", "es-ES_tradnl", "es-ES_traditional", "hu-HU_technl", "ka-GE_modern",
        "ja-JP_radstr", "ja-JP_unihan", "ko-KR_unihan", "zh-TW_pronun", "zh-TW_zhuyin", "zh-CN_stroke", "zh-HK_pinyin", "zh-CN_gb2312han",
        "zh-TW_big5han", "zh-CN_unihan", "ar_compat", "bn_traditional", "fi_traditional", "kn_traditional", "ln_phonetic", "si_dictionary",
        "sv_traditional", "vi_traditional", "en_emoji", "en_eor", "en-US-POSIX", "bs-Cyrl", "fa-AF", "ff-Adlm", "sr-Latn", "zh-HK", "zh-SG", "sr-RS", "sr-ME", "no-NO", "iw", "xx-YY",
        "en-u-kn-true", "en-u-kf-upper", "en-u-kf-lower", "da-u-kf-false", "fr-u-kb-true", "en-u-ka-shifted", "en-u-kk-true",
        "en-u-kc-true", "da-u-kc-true", "en-u-ks-level1", "en-u-ks-level2",
    ];

    static void Main(string[] args)
    {
        int scale = int.Parse(args[0]);
        var names = CultureInfo.GetCultures(CultureTypes.AllCultures).Select(c => c.Name).Union(AlternateSorts).Union(MostUsed);
        foreach (string name in names.Order(StringComparer.Ordinal))
        {
            random = new Random(name.Aggregate(scale, (seed, c) => seed * 31 + c));
            var culture = CultureInfo.GetCultureInfo(name);
            var words = new Words(random, culture);
            bool thorough = MostUsed.Contains(name), distinct = !name.Contains('-') || AlternateSorts.Contains(name);
            Print("version", name, culture.CompareInfo.Version.FullVersion);
            Collate(name, words, CompareOptions.None, scale * (thorough ? 200 : distinct ? 40 : 8));
            // With most options ICU must compile the culture's rules, which is slow.
            int[] sets = [.. Enumerable.Range(1, 63)];
            random.Shuffle(sets);
            foreach (int options in sets.Take(name == "" ? sets.Length : scale * (thorough ? 4 : distinct ? 1 : 0)))
                Collate(name, words, (CompareOptions)options, scale * 30);
            for (int i = 0; i < scale * (thorough ? 20 : 1); i++)
            {
                string word = words.Next() + "iIıİ";
                Print("case", name, word, culture.TextInfo.ToUpper(word), culture.TextInfo.ToLower(word), culture.TextInfo.ToTitleCase(word));
            }
        }
        random = new Random(scale);
        EveryCharacter();
        Normalize(new Words(random, CultureInfo.InvariantCulture), scale * 4000);
        MapDomains(new Words(random, CultureInfo.InvariantCulture), scale * 4000);
        Out.Flush();
    }

    static void Collate(string name, Words words, CompareOptions options, int count)
    {
        var info = CultureInfo.GetCultureInfo(name).CompareInfo;
        for (int i = 0; i < count; i++)
        {
            string a = words.Next(), b = words.Like(a), text = words.Maybe() + a + words.Maybe();
            var sorting = random.Next(8) == 0 ? options | CompareOptions.StringSort : options;
            Print("compare", name, (int)sorting, a, b, info.Compare(a, b, sorting), info.Compare(b, text, sorting), info.GetHashCode(a, sorting) == info.GetHashCode(b, sorting));
            Print("key", name, (int)sorting, text, Convert.ToHexString(info.GetSortKey(text, sorting).KeyData));
            if (options.HasFlag(CompareOptions.NumericOrdering))
                continue;
            string pattern = random.Next(3) == 0 ? b : words.PartOf(text);
            Print("index", name, (int)options, text, pattern,
                info.IndexOf(text, pattern, options, out int length), length, info.LastIndexOf(text, pattern, options, out length), length);
            Print("affix", name, (int)options, text, pattern,
                info.IsPrefix(text, pattern, options, out length), length, info.IsSuffix(text, pattern, options, out length), length);
        }
    }

    // Each line has a digest of a block of code points.
    static void EveryCharacter()
    {
        var invariant = CultureInfo.InvariantCulture;
        TextInfo[] casings = [invariant.TextInfo, new CultureInfo("en").TextInfo, new CultureInfo("tr").TextInfo];
        for (int start = 0; start < 0x110000; start += start < 0x33000 ? 0x100 : 0x7100)
        {
            if (start is >= 0xD800 and < 0xE000)
                continue;
            string[] all = [.. Enumerable.Range(start, 0x100).Where(c => c != 0xFFFE).Select(char.ConvertFromUtf32)];
            string block = string.Join(' ', all);
            Print("key", "", start, Digest(invariant.CompareInfo.GetSortKey(block).KeyData.Select(b => (char)b)));
            Print("case", "", start, Digest(casings.SelectMany(c => c.ToUpper(block) + c.ToLower(block) + c.ToUpper(block[6]))),
                all.Count(c => c.Equals(casings[1].ToUpper(c), StringComparison.OrdinalIgnoreCase)));
            if (start < 0x3400 || start is >= 0xF900 and < 0x20000 && random.Next(4) == 0)
                Print("domain", "", start, Digest(all.SelectMany(c => (string)Try(() => new IdnMapping().GetAscii("a" + c + "b")))));
            Print("normalize", "", start, Digest(Enum.GetValues<NormalizationForm>().SelectMany(f => block.Normalize(f) + block.Normalize(NormalizationForm.FormKD).Normalize(f))));
        }
    }

    static long Digest(IEnumerable<char> text) => text.Aggregate(0L, (digest, c) => digest * 1000003 + c);

    static void Normalize(Words words, int count)
    {
        for (int i = 0; i < count; i++)
        {
            string text = words.Like(words.Next());
            if (i % 50 == 0)
                text += string.Concat(Enumerable.Range(0, 70).Select(_ => (char)random.Next(0x300, 0x340)));
            foreach (var form in Enum.GetValues<NormalizationForm>())
                Print("normalize", "", (int)form, text, Try(() => text.Normalize(form)), Try(() => text.IsNormalized(form)),
                    Try(() => text.AsSpan().TryNormalize(new char[text.Length], out int written, form) + " " + written));
        }
    }

    static void MapDomains(Words words, int count)
    {
        string[] parts = [".", ".", "。", "example", "COM", "-", "--", "xn--", "xn--bcher-kva", "XN--55QX5D", "xn--a", "ß", "ς", "_", "a\u200D", "क्\u200Dष", "ب\u200Cب", "אב1", new('a', 30), "ü"];
        for (int i = 0; i < count; i++)
        {
            var mapping = new IdnMapping { UseStd3AsciiRules = i % 2 == 0, AllowUnassigned = i % 3 == 0 };
            string name = string.Concat(Enumerable.Range(0, random.Next(1, 6)).Select(_ => random.Next(4) == 0 ? words.Next() : parts[random.Next(parts.Length)]));
            if (i % 40 == 0)
                name = string.Concat(Enumerable.Repeat(new string('b', 60) + ".", 4)) + name;
            Print("domain", "", i % 6, name, Try(() => mapping.GetAscii(name)), Try(() => mapping.GetUnicode(name)), Try(() => mapping.GetUnicode(mapping.GetAscii(name))));
        }
    }

    static object Try(Func<object> compute)
    {
        try { return compute(); }
        catch (ArgumentException) { return "refused"; }
    }

    static void Print(string operation, string culture, params object[] fields)
    {
        Out.Write(operation + "\t" + culture);
        foreach (object field in fields)
        {
            Out.Write('\t');
            foreach (char c in Convert.ToString(field, CultureInfo.InvariantCulture))
                if (c is >= ' ' and <= '~')
                    Out.Write(c);
                else
                    Out.Write($"\\u{(int)c:X4}");
        }
        Out.WriteLine();
    }
}

// Words makes strings from a culture's own script and from what is hard in any.
class Words(Random random, CultureInfo culture)
{
    static readonly string[] Hard =
    [
        .. ("ch Ch CH cH ll dz dzs Dž lj ny sz zs ccs ggy aa Aa AA th ng rr ij ae oe ue ss ß ẞ æ Œ ĳ ǆ ﬁ ﬃ l· L· ŀ c'h oʻ ä ö ü å ø ñ č ř ı İ ơ ư ậ ế ą ė й ё ї ѝ ά ΐ ς "
            + "か が カ ガ ｶ ｶﾞ ぁ ァ ー ゝ ゞ ヽ ｰ ㋕ ㍿ Ａ ａ １ ！ ￥ ｡ 가 각 \u1100\u1161 \u11A8 ㄱ ﾡ เก แม่ กำ ํา ເກ क्ष क़ ि ো ொ \u0F71\u0F72 \u0F73 ྲ ྀ آ أ ﻻ ـ שׁ ׳ "
            + "0 00 7 09 10 73 74 10233 10234 1042489 1042490 12345678900 ٣ ३ ² ½ Ⅷ ① 𝟕 - _ ' . , $ € + © ™ … ⑴ 😀 👍🏽 👩\u200D💻 🇩🇪 🇫 ❤\uFE0F 1\u20E3 𠀀 𐐀 𐐨 𝐀 𝅗𝅥").Split(' '),
        " ", " ", "\t", "\r\n", "\n", "\0", "\u0001", "\u00AD", "\u00A0", "\u200B", "\u200D", "\u034F", "\u0600", "\u3000", "\uFEFF",
        "\uFFFD", "\uFFFE", "\uFFFF", "\uD83D", "\uDE00", "\u0378", "\uE000",
    ];

    const string Marks = "\u0300\u0301\u0302\u0303\u0306\u0307\u0308\u030A\u030C\u031B\u0323\u0327\u0328\u0334\u0344\u0345\u05BC\u064E\u0653\u093C\u094D\u0E48\u3099\u309A";

    readonly string native = culture.NativeName + string.Concat(culture.DateTimeFormat.DayNames) + string.Concat(culture.DateTimeFormat.MonthNames);

    string Part() => random.Next(20) switch
    {
        < 4 => Between('a', 'z'),
        < 5 => Between('A', 'Z'),
        < 8 => native.Substring(random.Next(native.Length - 1), random.Next(1, 3)),
        < 10 => ((char)(native[random.Next(native.Length)] ^ random.Next(128))).ToString(),
        < 15 => Hard[random.Next(Hard.Length)],
        < 17 => Marks[random.Next(Marks.Length)].ToString(),
        < 18 => Between(0xC0, 0x17F),
        _ => random.Next(6) switch
        {
            0 => Between(0x1E00, 0x1FFF),
            1 => Between(0x3041, 0x30FF),
            2 => Between(0xFF00, 0xFFEF),
            3 => Between(0x4E00, 0xD7A3),
            4 => Between(0x10000, 0x1FAFF),
            _ => Between(0, 0x33FF),
        },
    };

    string Between(int first, int last) => char.ConvertFromUtf32(random.Next(first, last + 1));

    public string Next() => string.Concat(Enumerable.Range(0, random.Next(1, 6)).Select(_ => Part()));

    public string Maybe() => random.Next(2) == 0 ? "" : Next();

    // Like returns a string that differs little from text, since others are easy to tell apart.
    public string Like(string text)
    {
        int at = random.Next(text.Length + 1);
        bool valid = !text.Any(c => c == 0xFFFE) && Encoding.UTF8.GetString(Encoding.UTF8.GetBytes(text)) == text;
        return random.Next(9) switch
        {
            0 => text[..at] + text[at..].ToUpperInvariant(),
            1 => text.ToLowerInvariant(),
            2 when valid => text.Normalize(NormalizationForm.FormD),
            3 when valid => text.Normalize(NormalizationForm.FormKC),
            4 => string.Concat(text.Select(c => c is >= 'ぁ' and <= 'ゖ' ? (char)(c + 0x60) : c is >= '!' and <= '~' && at % 2 == 0 ? (char)(c + 0xFEE0) : c)),
            5 => string.Concat(text.Select(c => "aeouAE".IndexOf(c) is int i and >= 0 && random.Next(2) == 0 ? "äéôüÀĘ"[i] : c)),
            6 => text[..at] + Part(),
            _ => text.Insert(at, Part()),
        };
    }

    public string PartOf(string text)
    {
        int start = random.Next(3) == 0 ? 0 : random.Next(text.Length);
        string part = random.Next(3) == 0 ? text[start..] : text.Substring(start, random.Next(text.Length - start) + 1);
        return random.Next(3) == 0 ? Like(part) : part;
    }
}
