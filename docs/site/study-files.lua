-- A paragraph that only links to a study file opens that file in the repository. On the site it shows the file.
function Para(paragraph)
  local link = paragraph.content[1]
  if #paragraph.content ~= 1 or link.t ~= "Link" or not link.target:match("%.toml$") then
    return nil
  end
  local path = pandoc.path.join({ pandoc.path.directory(quarto.doc.input_file), link.target })
  local file = assert(io.open(path))
  local study = pandoc.CodeBlock(file:read("a"), { class = "toml" })
  file:close()
  local summary = "<details><summary>" .. pandoc.utils.stringify(link) .. "</summary>"
  return { pandoc.RawBlock("html", summary), study, pandoc.RawBlock("html", "</details>") }
end
