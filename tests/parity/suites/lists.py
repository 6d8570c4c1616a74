"""Lists: selectors, order, pages, resource versions and tables."""

from ._protocol import (
    CONFIG_MAP,
    CONFIG_MAPS,
    DEPLOYMENTS,
    NAMESPACES,
    PODS,
    accept,
    blur,
    config_map,
    deployment,
    given,
    names,
    ok,
    pod,
)

LABELS = {
    "bare": {},
    "blank": {"tier": ""},
    "db": {"tier": "db", "size": "10", "example.com/team": "a"},
    "web-1": {"tier": "web", "size": "2"},
    "web-2": {"tier": "web", "size": "big", "example.com/team": "b"},
}


def _select(api, *selectors):
    with api.unrecorded():
        given(api, CONFIG_MAPS, *(config_map(name, labels=labels) for name, labels in LABELS.items()))
    for selector in selectors:
        names(api, CONFIG_MAPS, labelSelector=selector)


def _letters(api, letters="abcde"):
    return given(
        api, CONFIG_MAPS, *(config_map(letter, labels={"vowel": str(letter in "aeiou")}) for letter in letters)
    )


def _pages(api, path, **query):
    token = api.get(path, **query)["metadata"].get("continue")
    for _ in range(10):
        if token:
            token = api.get(path, **query, **{"continue": token})["metadata"].get("continue")


def empty_list(api):
    api.get(CONFIG_MAPS)
    api.get(DEPLOYMENTS)


def items_carry_no_kind(api):
    given(api, DEPLOYMENTS, deployment())
    api.get(DEPLOYMENTS)


def items_come_in_order_of_name(api):
    with api.unrecorded():
        given(api, CONFIG_MAPS, *map(config_map, ("b", "a10", "a.b", "a2", "a-b", "a", "0")))
    names(api, CONFIG_MAPS)


def all_namespaces_come_in_order_of_storage_key(api):
    for suffix in ("0", "", "-b"):
        given(api, NAMESPACES, {"metadata": {"name": api.id + suffix}})
        given(api, f"{NAMESPACES}/{api.id}{suffix}/configmaps", config_map(labels={"scenario": api.id}))
    api.get("/api/v1/configmaps", labelSelector=f"scenario={api.id}")
    api.get("/api/v1/configmaps", fieldSelector=f"metadata.namespace={api.id}-b")


def label_equality(api):
    _select(api, "tier=web", "tier==db", "tier!=web", "tier=", "tier!=", "example.com/team=a", "")


def label_sets(api):
    _select(api, "tier in (web,db)", "tier notin (web)", "tier in (db,)", "tier in ()", "tier notin ()", "tier in(db)")


def label_existence(api):
    _select(api, "tier", "!tier", "! size", "example.com/team")


def label_comparison_of_numbers(api):
    _select(api, "size>2", "size<10", "size>1,size<11", "size>big", "size>=2")


def label_requirements_combine(api):
    _select(api, "tier=web,size=2", " tier = web , !example.com/team ", "tier=web,tier=db", "tier,tier notin (db, web)")


def label_selector_with_bad_syntax(api):
    _select(api, "tier=web,", ",tier", "=web", "tier in web", "tier in (web", "tier web", "!tier=web", "tier=a=b")


def label_selector_with_bad_key_or_value(api):
    _select(api, "-tier=web", "a/b/c", "tier=we*", "tier=" + "x" * 64)


def field_selector_on_name_and_namespace(api):
    _letters(api, "abc")
    for selector in ("metadata.name=a", "metadata.name==b", "metadata.name!=a,metadata.name!=c", "metadata.name=z", ""):
        names(api, CONFIG_MAPS, fieldSelector=selector)
    names(api, CONFIG_MAPS, fieldSelector=f"metadata.namespace={api.ns}")
    names(api, CONFIG_MAPS, fieldSelector="metadata.namespace=default")


def field_selector_on_fields_of_the_kind(api):
    with api.unrecorded():
        given(api, PODS, pod("free"), pod("placed", nodeName="one", restartPolicy="Never"))
    for selector in (
        "spec.nodeName=one",
        "spec.nodeName=",
        "spec.restartPolicy!=Never",
        "status.phase=Pending",
        "spec.hostNetwork=false",
    ):
        names(api, PODS, fieldSelector=selector)


def field_selector_on_an_unsupported_field(api):
    api.get(CONFIG_MAPS, fieldSelector="data.a=1")
    api.get(PODS, fieldSelector="spec.priority=0")
    api.get(DEPLOYMENTS, fieldSelector="spec.replicas=1")


def field_selector_syntax(api):
    _letters(api, "ab")
    for rest in ("", " in (a)", "=a,", " = a", r"=a\,b", r"=a\b"):
        names(api, CONFIG_MAPS, fieldSelector=f"metadata.name{rest}")


def label_and_field_selectors_combine(api):
    _letters(api)
    names(api, CONFIG_MAPS, labelSelector="vowel=True", fieldSelector="metadata.name!=a")


def pages_count_the_remaining_items(api):
    _letters(api)
    _pages(api, CONFIG_MAPS, limit=2)


def pages_with_a_selector_do_not_count(api):
    _letters(api)
    _pages(api, CONFIG_MAPS, limit=2, labelSelector="vowel=False")


def limit_that_leaves_nothing_over(api):
    _letters(api, "ab")
    for limit in (2, 3, 0, -1):
        api.get(CONFIG_MAPS, limit=limit)
    api.get(CONFIG_MAPS, limit="few")


def pages_show_one_moment_despite_writes(api):
    _letters(api, "abce")
    first = ok(api.get(CONFIG_MAPS, limit=1))
    ok(api.delete(f"{CONFIG_MAPS}/b"))
    ok(api.patch(f"{CONFIG_MAPS}/c", {"data": {"changed": "later"}}))
    _letters(api, "d")
    rest = api.get(CONFIG_MAPS, **{"continue": first["metadata"]["continue"]})
    api.note("both pages have one version", first.version == rest.version)
    names(api, CONFIG_MAPS)


def continue_token_is_checked(api):
    last = _letters(api, "ab")
    token = {"continue": ok(api.get(CONFIG_MAPS, limit=1))["metadata"]["continue"]}
    api.get(CONFIG_MAPS, **{"continue": "!"})
    api.get(CONFIG_MAPS, resourceVersion=last.version, **token)
    api.get(CONFIG_MAPS, resourceVersion="0", resourceVersionMatch="NotOlderThan", **token)


def exact_version_shows_the_past(api):
    then = _letters(api, "ab").version
    ok(api.delete(f"{CONFIG_MAPS}/a"))
    ok(api.patch(f"{CONFIG_MAPS}/b", {"data": {"changed": "later"}}))
    _letters(api, "c")
    past = api.get(CONFIG_MAPS, resourceVersion=then, resourceVersionMatch="Exact")
    api.note("the list has the version asked for", past.version == then)
    api.get(CONFIG_MAPS, resourceVersion=then, limit=10)


def not_older_than_includes_that_write(api):
    latest = _letters(api, "ab").version
    listed = api.get(CONFIG_MAPS, resourceVersion=latest, resourceVersionMatch="NotOlderThan")
    api.note("the list is not older", int(listed.version) >= int(latest))
    api.get(CONFIG_MAPS, resourceVersion=latest)
    api.get(f"{CONFIG_MAPS}/b", resourceVersion=latest)


def version_options_are_validated(api):
    api.get(CONFIG_MAPS, resourceVersionMatch="Exact")
    api.get(CONFIG_MAPS, resourceVersion="0", resourceVersionMatch="Exact")
    api.get(CONFIG_MAPS, resourceVersion="1", resourceVersionMatch="Roughly")
    api.get(CONFIG_MAPS, sendInitialEvents=True)
    api.get(CONFIG_MAPS, resourceVersion="newest")


def version_from_the_future_times_out(api):
    api.get(CONFIG_MAPS, resourceVersion=10**12, resourceVersionMatch="NotOlderThan")
    blur(api, r"current: \d+", "current: <version>")
    api.transcript[-1]["body"]["details"].pop("retryAfterSeconds", None)  # sent only with a watch cache


def table_rows_include_what_is_asked_for(api):
    given(api, CONFIG_MAPS, config_map(data={"a": "1", "b": "2"}))
    api.table(CONFIG_MAPS)
    for include in ("None", "Metadata", "Object", "Everything"):
        api.table(CONFIG_MAPS, includeObject=include)


def table_of_one_object_or_none(api):
    api.table(CONFIG_MAPS)
    api.table(CONFIG_MAP)
    given(api, CONFIG_MAPS, config_map())
    api.table(CONFIG_MAP)


def table_in_the_older_version(api):
    given(api, CONFIG_MAPS, config_map())
    api.get(CONFIG_MAPS, headers={"Accept": "application/json;as=Table;v=v1beta1;g=meta.k8s.io"})


def tables_and_metadata_lists_have_pages(api):
    _letters(api, "abc")
    _pages(api, CONFIG_MAPS, limit=2, headers=accept("Table"))
    _pages(api, CONFIG_MAPS, limit=2, headers=accept("PartialObjectMetadataList"))
