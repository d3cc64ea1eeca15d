; Later patterns win. Each capture starts with a name that both Neovim's and Helix's themes know.

[(identifier) (quoted_name)] @variable
(listed_type [(identifier) (quoted_name)] @constant)
(let name: (_) @constant)
(_ label: (_) @label)
(call function: (identifier) @function.builtin)

(expect (identifier) @constant.builtin (#match? @constant.builtin "^[iI][nN][vV][aA][lL][iI][dD]$"))
(suits (identifier) @constant.builtin (#match? @constant.builtin "^[nN][oO][tT][hH][iI][nN][gG]$"))

[(primitive_type) "set"] @type.builtin
(boolean) @constant.builtin.boolean
[(number) (date)] @constant.numeric
(string) @string
(comment) @comment

[
  "import" "cases" "optional" "finding" "class" "hypothesis" "let" "rule" "if" "then" "cf" "first" "default"
  "constraint" "assert" "requirement" "test" "given" "expect" "require" "suits"
] @keyword

["and" "or" "not" "implies" "iff" "in" "of" "known" "exactly" "at" "most" "least"] @keyword.operator
["=" "!=" "<" "<=" ">" ">=" "+" "-" "*" "/" ".." "|" "≠" "≤" "≥" "−" "×" "÷"] @operator
["(" ")" "{" "}"] @punctuation.bracket
["," ":"] @punctuation.delimiter
