-- Inline code is not run in YAML, so the abstract is written in the body, as ::: {#abstract}, and moved here.
local function with_affiliations(meta)
  local names = pandoc.List()
  for _, author in ipairs(meta["by-author"] or {}) do
    local name = pandoc.Inlines(author.name.literal):clone()
    for _, affiliation in ipairs(author.affiliations or {}) do
      name:insert(pandoc.LineBreak())
      name:extend(pandoc.Inlines(affiliation.name or ""))
    end
    author.name.literal = name
    names:insert(name)
  end
  if #names > 0 then
    meta.author = names
  end
end

function Pandoc(document)
  document.blocks = document.blocks:walk({
    Div = function(div)
      if div.identifier == "abstract" then
        document.meta.abstract = pandoc.MetaBlocks(div.content)
        return {}
      end
    end,
  })
  -- Quarto's templates for these formats print no affiliations.
  if quarto.doc.is_format("docx") or quarto.doc.is_format("latex") then
    with_affiliations(document.meta)
  end
  return document
end
