-- Quarto takes double braces in inline code for an escape, and later drops a pair. A study's placeholders need both.
function Code(code)
  code.text = code.text:gsub("^({{ [%w_.]+ }})$", "{%1}")
  return code
end
