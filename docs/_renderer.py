"""quartodoc reads signatures from the source, where a verb lacks the arguments that its decorator adds."""

import inspect

from quartodoc import MdRenderer, parsers

import evenhand

parsers.DEFAULT_OPTIONS["google"] = {"returns_multiple_items": False, "returns_named_value": False, "warnings": False}


class Renderer(MdRenderer):
    style = "evenhand"

    def signature(self, el, source=None):
        public = getattr(evenhand, el.name)
        if inspect.isclass(public):
            return ""
        parameters = inspect.signature(public).parameters.values()
        plain = inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in parameters])
        return f"```{{.python .code-overflow-wrap}}\n{el.name}{plain}\n```"
