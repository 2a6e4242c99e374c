$ErrorActionPreference = 'Stop'

# Classes, enums and script blocks as delegates are built at run time.
enum Size { Small; Large }
class Box {
    [Size] $Size = 'Large'
    [string] Describe([int] $count) { return "$count of $($this.Size)" }
}
[Box]::new().Describe(3)
[Linq.Enumerable]::Sum([int[]](1..4), [Func[int, int]] { param($n) $n * $n })

('pear', 'Äpfel', 'Zebra', 'apple' | Sort-Object) -join ' '
(1234.5).ToString('C', (Get-Culture fr-CH))
@{ list = 1, 2 } | ConvertTo-Json -Compress

# Files and processes go through PowerShell's own native library.
$null = New-Item -Type Directory folder
'text' | Set-Content folder/file
$null = New-Item -Type SymbolicLink folder/link -Target file
Get-ChildItem folder | ForEach-Object { "$($_.UnixMode[0]) $($_.Name) $($_.LinkType)" }
(Get-FileHash folder/file).Hash
sh -c 'echo from a child'

# These compile C#, start runspaces, and load a module into a context of its own.
Add-Type 'public static class Added { public static int Twice(int n) => 2 * n; }'
[Added]::Twice(21)
(1..3 | ForEach-Object -Parallel { $_ * 10 } | Sort-Object) -join ' '
Import-Module Microsoft.PowerShell.PSResourceGet
(Get-Command Find-PSResource).CommandType
