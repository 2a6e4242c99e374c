# Objects through the pipeline: filtered, grouped, sorted, and converted to CSV and JSON and back.
$regions = 'north', 'south', 'east', 'west'
$sales = 1..12000 | ForEach-Object {
    [pscustomobject]@{ Id = $_; Region = $regions[$_ % 4]; Product = "p$($_ * 31 % 97)"; Amount = $_ * 17 % 1000 }
}

$best = $sales | Where-Object { $_.Amount -gt 100 } | Group-Object Product |
    Select-Object Name, @{ Name = 'Total'; Expression = { ($_.Group | Measure-Object Amount -Sum).Sum } } |
    Sort-Object Total, Name -Descending | Select-Object -First 3
$best | ForEach-Object { '{0} {1}' -f $_.Name, $_.Total }

$rows = $sales | Sort-Object Region, Amount, Id | ConvertTo-Csv | ConvertFrom-Csv
$north = $rows | Where-Object Region -EQ north | ConvertTo-Json | ConvertFrom-Json
"$($rows.Count) rows, $($north.Count) in the north, $(($north | Select-String 'p9\d').Count) match"
