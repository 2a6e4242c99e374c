# Loops, function calls, hash tables and strings.
function Get-Steps([long]$n) {
    $steps = 0
    while ($n -ne 1) {
        if ($n % 2) { $n = 3 * $n + 1 } else { $n /= 2 }
        $steps++
    }
    $steps
}

$longest = 0
foreach ($start in 1..8000) { $longest = [Math]::Max($longest, (Get-Steps $start)) }

$counts = @{}
$text = [Text.StringBuilder]::new()
for ($i = 0; $i -lt 150000; $i++) {
    $key = "key$($i * 7 % 1000)"
    $counts[$key] += $key.Length
    if ($key -match '99$') { $null = $text.Append($key.ToUpper()) }
}
"$longest steps, $($counts.Count) keys, $($text.Length) characters"
