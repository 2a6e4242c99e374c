// Prints what the class library knows of cultures, an answer a line. The argument picks the part.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;

static class Sweep
{
    static readonly StreamWriter Output = new(Console.OpenStandardOutput());
    static readonly Random Seeded = new(12);
    static readonly DateTime[] Dates = [new(2024, 3, 5, 7, 8, 9), new(1989, 11, 30, 23, 59, 1)];
    static readonly string[] Names = [.. CultureInfo.GetCultures(CultureTypes.AllCultures).Select(c => c.Name)];

    static readonly string[] Common = Words(
        "en-US en-GB en-IN zh-CN zh-TW es-ES es-MX hi-IN ar-SA ar-EG pt-BR pt-PT bn-BD ru-RU ja-JP de-DE fr-FR ko-KR it-IT tr-TR " +
        "vi-VN id-ID pl-PL nl-NL th-TH uk-UA fa-IR sv-SE he-IL cs-CZ");

    static readonly string[] Odd = Words(
        "EN-us en_US en_us_x eng-USA deu fil-PH tl iw-IL in no no-NO no-NO-NY sh sr-RS sr-ME sr-Latn-US zh-HK zh-MO zh-SG zh-CHS zh-CHT " +
        "zh-Hant-CN zh-US zh-Latn az-Arab pa-PK uz-AF mn-Mong-CN ku-Arab-IQ en-Dsrt en-Latn-US de-Cyrl-DE en-RU en-JP de-US ja-DE th-US " +
        "fa-DE ar-US es-JP en-ZZ en-AQ en-XX en-419 xx xx-YY xx-Cyrl-RU xyz-DE tlh la-VA ht-HT qps-ploc abcdefghijk abcdefghijkl und " +
        "und-DE und-Hant c C a en- en--US 12 en-1 en-US-POSIX ca-ES-valencia de-1996 de-DE-1901-1996 art-lojban zh-yue zh-min-nan " +
        "zh-guoyu i-klingon en-TH de-IR fa-US en-x-private en-US-x-a-b en-a-bbb en-t-de é/ en.US en@euro de-DE_phoneb es-ES_tradnl zh-CN_stroke " +
        "hu-HU_technl de_phoneb de-DE-u-co-phonebk de-u-co-phonebk-kn sv-u-kf-upper-kn-true en-US-u-va-posix en-US-u-nu-arab ar-EG-u-nu-latn " +
        "hi-IN-u-nu-native th-TH-u-nu-thai en-US-u-ca-japanese th-TH-u-ca-gregory de-DE-u-ca-buddhist he-IL-u-ca-hebrew ar-SA-u-ca-islamic-civil " +
        "en-US-u-ca-iso8601 en-US-u-ca-unknown en-US-u-cu-eur de-DE-u-cu-jpy it-IT-u-cu-itl en-US-u-cf-account en-US-u-hc-h23 de-DE-u-hc-h12 " +
        "en-RU-u-hc-h12 en-US-u-fw-mon en-US-u-ms-metric en-US-u-rg-dezzzz en-u-attr en-u");

    static string[] Words(string text) => text.Split(' ');

    static void Main(string[] args)
    {
        switch (args[0])
        {
            case "default":
                Show("", "charset", () => Console.OutputEncoding.WebName);
                Environment.SetEnvironmentVariable("LC_ALL", "fi_FI"); // which is too late
                Show("", "default", () => $"{CultureInfo.CurrentCulture} {CultureInfo.CurrentUICulture} {-1234.5:C} {Dates[0]:F}");
                Show("", "without data", () => 1234.5.ToString("N", new CultureInfo("xx-DE")));
                break;
            case "known":
                Show("", "all", () => Names);
                foreach (string name in Names.Union(Common)) Culture(name);
                break;
            case "odd":
                foreach (string name in Odd.Concat(Mixtures(100))) Culture(name);
                break;
            case "names":
                foreach (string reader in Readers(150)) DisplayNames(reader);
                for (int id = 1; id < 0x5000; id += id % 0x400 == 0x92 ? 0x36f : 1) Show("", $"LCID {id}", () => CultureInfo.GetCultureInfo(id).Name);
                break;
            case "zones":
                Zones();
                break;
        }
        Output.Flush();
    }

    static IEnumerable<string> Sample(string[] all, int count) => Seeded.GetItems(all, count);

    static IEnumerable<string> Readers(int others) => Common.Concat(["", "xx", "de-US", "sr-Latn-US"]).Union(Sample(Names, others));

    // One culture's language in another's region.
    static IEnumerable<string> Mixtures(int count) =>
        Sample(Names, count).Zip(Sample([.. Names.Where(n => char.IsUpper(n.LastOrDefault()))], count), (a, b) => a.Split('-')[0] + b[b.LastIndexOf('-')..]);

    static void Show(string culture, string question, Func<object> answer)
    {
        string text;
        try { text = Text(answer()); }
        catch (Exception e) { text = e.GetBaseException().GetType().Name; }
        Output.WriteLine($"{culture}\t{question}\t{text}");
    }

    static string Text(object value) => value is IEnumerable list and not string ? string.Join("|", list.Cast<object>().Select(Text)) : value?.ToString();

    static void Properties(string culture, string prefix, object owner)
    {
        foreach (PropertyInfo property in owner.GetType().GetProperties(BindingFlags.Instance | BindingFlags.Public))
            if (property.Name != "CompareInfo")
                Show(culture, prefix + property.Name, () => property.GetValue(owner));
    }

    static void Culture(string name)
    {
        CultureInfo culture = null;
        Show(name, "culture", () => culture = new CultureInfo(name));
        Show(name, "predefined", () => CultureInfo.GetCultureInfo(name, predefinedOnly: true));
        if (culture == null) return;
        Show(name, "specific", () => CultureInfo.CreateSpecificCulture(name));
        Properties(name, "", culture);
        Properties(name, "text ", culture.TextInfo);
        Properties(name, "number ", culture.NumberFormat);
        RegionInfo region = null;
        Show(name, "region", () => region = new RegionInfo(name));
        if (region != null) Properties(name, "region ", region);

        foreach (string format in Words("N C P"))
            Show(name, "format " + format, () => new[] { 1234567.891m, -0.5m }.Select(n => n.ToString(format, culture)));
        Show(name, "parse numbers", () => Words("N C").Select(f => decimal.Parse((-98765.43m).ToString(f, culture), NumberStyles.Any, culture)));
        Show(name, "parse dates", () => Words("G F").Select(f => DateTime.Parse(Dates[1].ToString(f, culture), culture).ToString("s")));
        foreach (Calendar calendar in culture.OptionalCalendars) Calendar(name, culture.DateTimeFormat, calendar);
    }

    static void Calendar(string name, DateTimeFormatInfo format, Calendar calendar)
    {
        string prefix = calendar.GetType().Name + " ";
        format.Calendar = calendar;
        Properties(name, prefix, format);
        Show(name, prefix + "patterns", () => "dDtTyM".Select(format.GetAllDateTimePatterns));
        Show(name, prefix + "eras", () => calendar.Eras.Select(era => format.GetEraName(era) + "/" + format.GetAbbreviatedEraName(era)));
        Show(name, prefix + "dates", () => Words("g F M Y").SelectMany(f => Dates.Select(date => date.ToString(f, format))));
    }

    static void DisplayNames(string reader)
    {
        CultureInfo.CurrentUICulture = new CultureInfo(reader);
        foreach (string name in Common.Concat(Sample(Names, 40)).Concat(Sample(Odd, 5)))
            Show(reader, "name of " + name, () => new CultureInfo(name).DisplayName);
    }

    static void Zones()
    {
        string[] ids = [.. File.ReadLines("/usr/share/zoneinfo/tzdata.zi").Select(Words).Where(w => w[0] is "Z" or "L").Select(w => w[w[0] == "Z" ? 1 : 2])];
        foreach (string id in ids)
        {
            string windows = null;
            Show("", "Windows id of " + id, () => TimeZoneInfo.TryConvertIanaIdToWindowsId(id, out windows) + windows);
            foreach (string region in new[] { null, "CA", "ru" })
                Show("", $"{windows} in {region}", () => TimeZoneInfo.TryConvertWindowsIdToIanaId(windows, region, out string iana) + iana);
        }
        foreach (string reader in Readers(100))
        {
            // The library keeps the first culture in which it names a zone.
            typeof(TimeZoneInfo).GetField("_uiCulture", BindingFlags.Static | BindingFlags.NonPublic).SetValue(null, null);
            TimeZoneInfo.ClearCachedData();
            CultureInfo.CurrentUICulture = new CultureInfo(reader);
            foreach (string id in reader == "en-US" ? ids : Sample(ids, 25).Append("Tokyo Standard Time"))
                Show(reader, id, () => TimeZoneInfo.FindSystemTimeZoneById(id) is var z ? new[] { z.DisplayName, z.StandardName, z.DaylightName } : null);
        }
    }
}
