"""A JSON schema for Bloom's perspective format 2.21.0, written from the keys of its exports."""


def record(optional=(), **properties):
    return {
        "type": "object",
        "properties": properties,
        "required": [name for name in properties if name not in optional],
        "additionalProperties": False,
    }


def list_of(items):
    return {"type": "array", "items": items}


def one_of(*values):
    return {"enum": list(values)}


def matching(pattern):
    return {"type": "string", "pattern": f"^{pattern}$"}


TEXT, NUMBER, FLAG = ({"type": kind} for kind in ("string", "number", "boolean"))
TEXT_OR_NULL = {"type": ["string", "null"]}
MILLISECONDS = {"type": "integer", "minimum": 10**12, "maximum": 10**13}
UUID = matching("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
COLOR = matching("#[0-9A-Fa-f]{6}([0-9A-Fa-f]{2})?")
DATA_TYPES = ("string", "bigint", "number", "boolean", "array", "DateTime", "Point")
PROPERTY = record(propertyKey=TEXT, type=TEXT, dataType=one_of(*DATA_TYPES))
CAPTION = record(
    optional=["isGdsData"],
    key=TEXT,
    type=one_of("label", "property", "relationship"),
    isCaption=FLAG,
    inTooltip=FLAG,
    styles=list_of(TEXT),
    isGdsData=FLAG,
) | {"if": {"properties": {"type": one_of("property")}}, "then": {"required": ["isGdsData"]}}
LETTERING = {
    "textSize": NUMBER,
    "textAlign": one_of("top", "center", "bottom"),
    "captions": list_of(CAPTION),
}
STYLE_RULE = record(
    id=matching(r"rule:\d{13}"),
    type=one_of("single"),
    basedOn=matching(".+_(string|bigint|number|boolean)"),
    condition=one_of("equals", "greater-than", "greater-than-or-equal-to", "between"),
    conditionValue=TEXT,
    rangeValue=TEXT_OR_NULL,
    **dict.fromkeys(["applyColor", "applySize", "applyCaption", "isTimeZoneConvertEnabled"], FLAG),
    **dict.fromkeys(["color", "minColor", "midColor", "maxColor"], COLOR),
    **dict.fromkeys(["size", "minSize", "maxSize"], NUMBER),
    **dict.fromkeys(["minPoint", "maxPoint"], one_of("unprocessed")),
    **dict.fromkeys(["minColorValue", "maxColorValue", "minSizeValue", "maxSizeValue"], one_of("")),
    **dict.fromkeys(["valuesMapper", "existingValues"], list_of({})),
    selectedTimeZone=TEXT,
    **LETTERING,
)
LOOK = {
    "color": COLOR,
    "size": NUMBER,
    "captionKeys": list_of(TEXT),
    "styleRules": list_of(STYLE_RULE),
    **LETTERING,
}
STATEMENT = {
    "name": TEXT,
    "createdAt": MILLISECONDS,
    "cypher": TEXT,
    **dict.fromkeys(["isUpdateQuery", "isWriteTransactionChecked", "hasCypherErrors"], FLAG),
}
CATEGORY = record(
    id={"type": "integer"},
    name=TEXT,
    labels=list_of(TEXT),
    properties=list_of(record(name=TEXT, exclude=FLAG, dataType=one_of(*DATA_TYPES))),
    createdAt=MILLISECONDS,
    lastEditedAt=MILLISECONDS,
    icon=TEXT,
    **LOOK,
)
PARAMETER = record(
    name=matching(r"\$\w+"),
    dataType=one_of("String", "Integer", "Float", "Date"),
    collapsed=FLAG,
    suggestionBoolean=FLAG,
    **dict.fromkeys(["suggestionLabel", "suggestionProp", "cypher"], TEXT_OR_NULL),
)
INDEX = record(
    label=TEXT, type=one_of("native"), propertyKeys=list_of(record(key=TEXT, metadataProp=FLAG))
)
PERSPECTIVE = record(
    name=TEXT,
    id=UUID,
    version=one_of("2.21.0"),
    type=one_of("STANDARD_PERSPECTIVE"),
    createdAt=MILLISECONDS,
    lastEditedAt=MILLISECONDS,
    categories=list_of(CATEGORY),
    labels={"type": "object", "additionalProperties": list_of(PROPERTY)},
    relationshipTypes=list_of(record(id=TEXT, name=TEXT, properties=list_of(PROPERTY), **LOOK)),
    palette=record(colors=list_of(COLOR), currentIndex={"type": "integer"}),
    templates=list_of(
        record(id=matching(r"tmpl:\d{13}"), text=TEXT, params=list_of(PARAMETER), **STATEMENT)
    ),
    sceneActions=list_of(
        record(
            id=UUID,
            categories=list_of({"type": "integer"}),
            relationshipTypes={"type": "null"},
            **STATEMENT,
        )
    ),
    hiddenRelationshipTypes=list_of(TEXT),
    hideUncategorisedData=FLAG,
    maxLimitToastMsgEnabled=FLAG,
    parentPerspectiveId={"type": "null"},
    metadata=record(
        pathSegments=list_of(record(source=TEXT, relationshipType=TEXT, target=TEXT)),
        indexes=list_of(INDEX),
    ),
)
