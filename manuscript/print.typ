#show table: set text(size: 8.5pt, hyphenate: false)
#show table: set par(justify: false)
#show table.cell.where(y: 0): strong
#set table(inset: (x: 4pt, y: 3pt))
#show figure.where(kind: "quarto-float-tbl"): it => block(breakable: false, it)
#show figure.caption: it => block(sticky: it.position == top, width: 100%, align(left, text(size: 9pt, it)))
#show figure: set block(spacing: 1.6em)
