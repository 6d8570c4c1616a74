"""CEL: validation rules in custom resource schemas, and validating admission policies."""

from ._extensions import (
    ADMISSION,
    BOOLEAN,
    CONFIG_MAPS,
    DEPLOYMENTS,
    INT_OR_STRING,
    INTEGER,
    NUMBER,
    SECRETS,
    STRING,
    array,
    as_user,
    binding,
    check_rules,
    config_map,
    deployment,
    enforce,
    gizmos,
    grant,
    keyed,
    mapping,
    match,
    obj,
    permit,
    policy,
    prepare,
    propose,
    rules,
    set_of,
    version,
)

TEXT = STRING | {"maxLength": 64}
TEXTS = array(TEXT, maxItems=8)
INTEGERS = array(INTEGER, maxItems=8)
RANGE = obj(low=INTEGER, high=INTEGER)
ORDERED = "self.low <= self.high"
GOOD, BAD = {"low": 1, "high": 2}, {"low": 3, "high": 2}

# What a failing rule reports


def rule_reports_itself_or_its_message(api):
    gizmos(
        api, obj(a=RANGE | rules(ORDERED), b=RANGE | rules({"rule": ORDERED, "message": "low is above high"}))
    ).attempt({"a": GOOD, "b": GOOD}, {"a": BAD}, {"b": BAD})


def rule_message_expression_and_its_fallback(api):
    def explained(expression, **more):
        return obj(low=INTEGER, high=INTEGER, note=TEXT) | rules(
            {"rule": ORDERED, "messageExpression": expression, **more}
        )

    spec = obj(
        a=explained("'%d is above %d'.format([self.low, self.high])"), b=explained("self.note", message="fallback")
    )
    gizmos(api, spec).attempt({"a": BAD}, {"b": BAD | {"note": "mine"}}, {"b": BAD | {"note": " "}}, {"b": BAD})


def rule_reason_sets_the_cause(api):
    reasons = ["Invalid", "Forbidden", "Required", "Duplicate"]
    custom = gizmos(
        api, obj(**{name: INTEGER | rules({"rule": "self > 0", "reason": f"FieldValue{name}"}) for name in reasons})
    )
    custom.attempt(*({name: 0} for name in reasons))


def rule_field_path_moves_the_cause(api):
    checks = [
        {"rule": f"self.n != {number}", "fieldPath": path}
        for number, path in enumerate([".inner.low", ".named['a.b']"])
    ]
    gizmos(api, obj(n=INTEGER, inner=RANGE, named=mapping(STRING)) | rules(*checks)).attempt(
        {"n": 0}, {"n": 1}, {"n": 2}
    )


def rule_runs_on_each_item_and_value(api):
    positive = INTEGER | rules("self > 0")
    gizmos(api, obj(items=array(positive, maxItems=8), named=mapping(positive, maxProperties=8))).attempt(
        {}, {"items": [1, 0, -1], "named": {"a": 1, "b": 0}}
    )


def rule_at_the_root_sees_name_and_kind(api):
    root = obj(spec=obj(prefix=TEXT)) | rules("self.metadata.name.startsWith(self.spec.prefix)", "self.kind == 'Gizmo'")
    gizmos(api, root=root).attempt({"prefix": "try"}, {"prefix": "other"})


def rule_errors_at_run_time_are_causes(api):
    spec = obj(
        missing=RANGE | rules(ORDERED),
        zero=INTEGER | rules("10 / self > 0"),
        short=INTEGERS | rules("self[2] > 0"),
        big=INTEGER | rules("self + 1 > 0"),
    )
    gizmos(api, spec).attempt({"missing": {"low": 1}}, {"zero": 0}, {"short": [1]}, {"big": 2**63 - 1})


def rules_are_skipped_after_some_schema_errors(api):
    spec = obj(low=INTEGER, high=INTEGER, size=INTEGER | {"minimum": 1}, mode=STRING | {"enum": ["a"]}) | rules(ORDERED)
    gizmos(api, spec).attempt(BAD | {"size": 0}, BAD | {"size": "x"}, BAD | {"mode": "b"})


def rules_see_defaults_and_skip_nulls(api):
    spec = obj(
        low=INTEGER, high=INTEGER | {"default": 5}, note=TEXT | {"nullable": True} | rules("self != ''")
    ) | rules(ORDERED)
    gizmos(api, spec).attempt({"low": 5, "note": None}, {"low": 6}, {"low": 1, "note": ""})


def rules_guard_the_status_subresource(api):
    root = obj(spec=RANGE, status=obj(used=INTEGER)) | rules("!has(self.status) || self.status.used <= self.spec.high")
    custom = gizmos(api, root=root, subresources={"status": {}})
    custom.create(GOOD)
    for used in (3, 2):
        api.patch(f"{custom.one}/status", {"status": {"used": used}})
    custom.change({"high": 1})


# Transition rules


def transition_rule_needs_both_values(api):
    custom = gizmos(api, obj(id=TEXT | rules({"rule": "self == oldSelf", "message": "is immutable"})))
    custom.create({})
    custom.change({"id": "a"}, {"id": "b"}, {"id": None}, {"id": "b"})


def transition_rule_pairs_items_by_key(api):
    growing = INTEGER | rules("self >= oldSelf")
    custom = gizmos(
        api, obj(items=keyed(obj(name=TEXT, size=growing), "name", maxItems=8), named=mapping(growing, maxProperties=8))
    )
    custom.create({"items": [{"name": "a", "size": 5}], "named": {"a": 5}})
    custom.change(
        {"items": [{"name": "b", "size": 1}, {"name": "a", "size": 5}]},
        {"items": [{"name": "a", "size": 4}], "named": {"a": 4, "b": 1}},
    )


def transition_rule_with_optional_old_self_runs_on_create(api):
    check = {"rule": "oldSelf.hasValue() ? self > oldSelf.value() : self == 0", "optionalOldSelf": True}
    custom = gizmos(api, obj(step=INTEGER | rules(check)))
    custom.create({"step": 1})
    custom.create({"step": 0})
    custom.change({"step": 2}, {"step": 1})


def new_rule_spares_unchanged_values(api):
    custom = gizmos(api, obj(range=RANGE, other=INTEGER))
    custom.create({"range": BAD})
    custom.redefine(version(spec=obj(range=RANGE | rules(ORDERED), other=INTEGER)), probe={"range": BAD})
    custom.change({"other": 1}, {"range": {"low": 4}})


# The language


def arithmetic_and_conversions(api):
    expressions = [
        "self / 2 == -3",
        "self % 2 == -1",
        "double(self) / 2.0 == -3.5",
        "string(self) == '-7'",
        "self < 0.5",
        "uint(self * self) == 49u",
        "int('7') == -self",
    ]
    check_rules(api, INTEGER, expressions, -7, 4)


def numbers_are_doubles_even_when_written_whole(api):
    check_rules(api, NUMBER, ["type(self) == double", "self / 2.0 == 1.5", "int(self) == 3", "self >= 3"], 3, 3.9, 0.5)


def logic_absorbs_errors_on_either_side(api):
    check_rules(
        api,
        obj(on=BOOLEAN, n=INTEGER),
        ["self.n > 0 || self.on", "self.on || self.n > 0", "!(self.n > 0 && !self.on)", "self.on ? true : self.n > 0"],
        {"on": True},
        {"on": False},
    )


def macros_on_lists(api):
    expressions = [
        "self.all(n, n > 0)",
        "self.exists(n, n == 2)",
        "self.exists_one(n, n > 2)",
        "self.map(n, n * 2) == [2, 4, 6]",
        "self.filter(n, n % 2 == 1).size() == 2",
        "self.map(n, n > 1, n + 1) == [3, 4]",
        "2 in self",
    ]
    check_rules(api, INTEGERS, expressions, [1, 2, 3], [0, 4, 5], [])


def macros_on_maps_and_with_two_variables(api):
    expressions = [
        "self.all(k, self[k] > 0)",
        "'a' in self",
        "has(self.b)",
        "size(self) == 2",
        "self.all(k, v, k != 'z' && v < 3)",
        "self.transformMap(k, v, v + 1) == {'a': 2, 'b': 3}",
        "self.transformList(k, v, v).sum() == 3",
    ]
    check_rules(api, mapping(INTEGER, maxProperties=8), expressions, {"a": 1, "b": 2}, {"z": 0})


def optional_values(api):
    expressions = [
        "self.?inner.low.orValue(0) == 1",
        "self.?inner.?high.hasValue()",
        "self.named[?'k'].or(optional.of('none')).value() == 'v'",
        "self.?inner.optMap(i, i.low + 1) == optional.of(2)",
        "[?self.?inner.low].size() == 1",
    ]
    check_rules(
        api,
        obj(inner=RANGE, named=mapping(TEXT, maxProperties=8)),
        expressions,
        {"inner": GOOD, "named": {"k": "v"}},
        {"named": {}},
    )


def property_names_are_escaped(api):
    names = {
        "a-b": "a__dash__b",
        "a.b": "a__dot__b",
        "a/b": "a__slash__b",
        "a__b": "a__underscores__b",
        "namespace": "__namespace__",
        "if": "__if__",
    }
    expressions = [*(f"self.{escaped} > 0" for escaped in names.values()), "self.namespace > 0"]
    check_rules(
        api, obj(**dict.fromkeys(names, INTEGER)), expressions, dict.fromkeys(names, 1), dict.fromkeys(names, 0)
    )


def int_or_string_is_dynamic(api):
    check_rules(
        api, INT_OR_STRING, ["type(self) == string ? self == '50%' : self < 10", "type(self) == int"], 5, "50%", 50
    )


def sets_compare_without_order(api):
    lists = obj(a=set_of(INTEGER, maxItems=8), b=set_of(INTEGER, maxItems=8), c=INTEGERS, d=INTEGERS)
    sample = {"a": [1, 2], "b": [2, 1], "c": [1, 2], "d": [2, 1]}
    check_rules(
        api,
        lists,
        ["self.a == self.b", "self.c == self.d", "size(self.a + self.b) == 2", "size(self.c + self.d) == 2"],
        sample,
    )


def formats_become_timestamps_durations_and_bytes(api):
    schema = obj(
        at=STRING | {"format": "date-time"}, span=STRING | {"format": "duration"}, raw=TEXT | {"format": "byte"}
    )
    expressions = [
        "self.at + self.span == timestamp('2020-01-01T01:30:00Z')",
        "self.at.getFullYear() == 2020",
        "self.at.getDayOfWeek() == 3",
        "self.span > duration('1h')",
        "self.span.getMinutes() == 90",
        "self.raw == b'hi'",
    ]
    check_rules(
        api,
        schema,
        expressions,
        {"at": "2020-01-01T00:00:00Z", "span": "90m", "raw": "aGk="},
        {"at": "2019-06-01T00:00:00Z", "span": "1s", "raw": "aG8="},
    )


# The libraries


def library_strings(api):
    expressions = [
        "self.startsWith('Ab') && self.endsWith('é') && self.contains('-')",
        "self.size() == 7",
        "self.lowerAscii() == 'ab-cd-é'",
        "self.upperAscii() == 'AB-CD-é'",
        "self.split('-') == ['Ab', 'cd', 'é']",
        "self.split('-', 2).size() == 2",
        "self.replace('-', '') == 'Abcdé'",
        "self.substring(3, 5) == 'cd'",
        "self.indexOf('-') == 2 && self.lastIndexOf('-') == 5",
        "self.charAt(1) == 'b'",
        "self.trim() == self",
        "'<%s>'.format([self]) == '<Ab-cd-é>'",
        "strings.quote(self) == '\"Ab-cd-é\"'",
    ]
    check_rules(api, TEXT, expressions, "Ab-cd-é", " other text ")


def library_lists(api):
    expressions = [
        "self.isSorted()",
        "self.sum() == 5",
        "self.min() == 1",
        "self.max() == 2",
        "self.indexOf(2) == 1",
        "self.lastIndexOf(2) == 2",
    ]
    check_rules(api, INTEGERS, expressions, [1, 2, 2], [9, 0], [])


def library_sets_and_join(api):
    expressions = [
        "sets.contains(self, ['a'])",
        "sets.equivalent(self, ['b', 'a', 'a'])",
        "sets.intersects(self, ['b', 'z'])",
        "self.join('+') == 'a+b'",
    ]
    check_rules(api, TEXTS, expressions, ["a", "b"], ["c"])


def library_regex(api):
    expressions = [
        r"self.matches('^[a-z]+\\d')",
        "self.matches('(?i)AB')",
        "self.find('[0-9]+') == '12'",
        "self.findAll('[0-9]+') == ['12', '3']",
        "self.findAll('[0-9]', 2).size() == 2",
        "self.matches('^[[:alnum:]]+$')",
    ]
    check_rules(api, TEXT, expressions, "ab12c3", "- -")


def library_url(api):
    expressions = [
        "isURL(self)",
        "url(self).getScheme() == 'https'",
        "url(self).getHost() == 'example.com:8443'",
        "url(self).getHostname() == 'example.com'",
        "url(self).getPort() == '8443'",
        "url(self).getEscapedPath() == '/a%20b'",
        "url(self).getQuery()['k'] == ['1', '2']",
    ]
    check_rules(api, TEXT, expressions, "https://example.com:8443/a b?k=1&k=2", "/path?k=1", "no url")


def library_quantity(api):
    expressions = [
        "isQuantity(self)",
        "quantity(self) == quantity('1024Mi')",
        "quantity(self).isGreaterThan(quantity('1G'))",
        "quantity(self).isLessThan(quantity('1'))",
        "quantity(self).isInteger()",
        "quantity(self).add(1).sub(quantity('1Gi')).asInteger() == 1",
        "quantity(self).asApproximateFloat() == 0.5",
        "quantity(self).compareTo(quantity('0.5')) == 0",
    ]
    check_rules(api, TEXT, expressions, "1Gi", "500m", "1 GB")


def library_ip(api):
    expressions = [
        "isIP(self)",
        "ip(self).family() == 4",
        "ip(self).isLoopback()",
        "ip(self).isGlobalUnicast()",
        "ip.isCanonical(self)",
        "string(ip(self)) == '2001:db8::1'",
    ]
    check_rules(api, TEXT, expressions, "127.0.0.1", "2001:DB8:0::1", "192.0.2.01")


def library_cidr(api):
    expressions = [
        "isCIDR(self)",
        "cidr(self).containsIP('192.0.2.9')",
        "cidr(self).containsCIDR('192.0.2.128/25')",
        "cidr(self).prefixLength() == 24",
        "cidr(self) == cidr(self).masked()",
        "cidr(self).ip() == ip('192.0.2.0')",
    ]
    check_rules(api, TEXT, expressions, "192.0.2.0/24", "192.0.2.1/28", "192.0.2.0")


def library_semver(api):
    expressions = [
        "isSemver(self)",
        "isSemver(self, true)",
        "semver(self).major() == 1 && semver(self).minor() == 10 && semver(self).patch() == 0",
        "semver(self).isGreaterThan(semver('1.9.0'))",
        "semver(self).isLessThan(semver('1.10.0'))",
    ]
    check_rules(api, TEXT, expressions, "1.10.0", "1.10.0-rc.1", "v1.2")


def library_format(api):
    names = ["dns1123Label", "dns1123Subdomain", "dns1035Label", "qualifiedName", "labelValue", "uuid", "date"]
    expressions = [
        *(f"!format.{name}().validate(self).hasValue()" for name in names),
        "!format.named('dns1123LabelPrefix').value().validate(self).hasValue()",
    ]
    check_rules(api, TEXT, expressions, "web", "1.web", "web-", "2020-01-02")


# Rules that a definition may not hold


def rule_with_a_syntax_error_is_refused(api):
    propose(api, RANGE | rules("self.low <"), RANGE | rules("self.low = 1"), RANGE | rules(""))


def rule_with_a_type_error_is_refused(api):
    propose(
        api,
        *(
            RANGE | rules(rule)
            for rule in ("self.absent > 0", "self.low == 'a'", "self.low + 1", "nothing(self)", "other > 0")
        ),
    )


def rule_options_are_validated(api):
    options = [
        {"reason": "Because"},
        {"fieldPath": ".absent"},
        {"message": "two\nlines"},
        {"messageExpression": "self.low"},
        {"optionalOldSelf": True},
    ]
    propose(api, *(RANGE | rules({"rule": ORDERED, **option}) for option in options))


def transition_rule_inside_a_plain_list_is_refused(api):
    propose(api, obj(items=array(INTEGER | rules("self == oldSelf"), maxItems=8)))


def rule_of_unbounded_cost_is_refused(api):
    unique = rules("self.all(a, self.exists_one(b, a == b))")
    propose(api, array(STRING) | unique, TEXTS | unique)


def default_that_breaks_a_rule_is_refused(api):
    propose(api, obj(size=INTEGER | {"default": 0} | rules("self > 0")))


# Validating admission policies

SMALL = "!has(object.data) || size(object.data) < 2"
POLICIES = f"{ADMISSION}/validatingadmissionpolicies"


def _small_and_large(api):
    api.post(CONFIG_MAPS, config_map("small", a="1"))
    api.post(CONFIG_MAPS, config_map("large", a="1", b="2"))


def policy_denies_through_its_binding(api):
    enforce(api, policy(api, SMALL), binding(api))
    _small_and_large(api)
    api.patch(f"{CONFIG_MAPS}/small", {"data": {"b": "2"}}, dryRun="All")


def policy_does_nothing_without_a_binding(api):
    enforce(api, policy(api, SMALL), binding(api, name="other"))
    _small_and_large(api)


def policy_warns_for_each_failed_validation(api):
    enforce(
        api,
        policy(api, SMALL, {"expression": "object.metadata.name != 'large'", "message": "bad name"}),
        binding(api, ["Warn", "Audit"]),
    )
    _small_and_large(api)


def policy_reason_sets_the_code(api):
    reasons = ["Forbidden", "Invalid", "RequestEntityTooLarge"]
    checks = [
        {"expression": f"object.data.reason != '{name}'", "reason": name, "message": "refused"} for name in reasons
    ]
    enforce(api, policy(api, *checks), binding(api))
    for name in reasons:
        api.post(CONFIG_MAPS, config_map(reason=name))


def policy_variables_and_message_expression(api):
    variables = [
        {"name": "wanted", "expression": "object.spec.replicas"},
        {"name": "excess", "expression": "variables.wanted - 3"},
        {"name": "unused", "expression": "object.absent"},
    ]
    check = {
        "expression": "variables.excess <= 0",
        "messageExpression": "string(variables.excess) + ' too many in ' + namespaceObject.metadata.name",
    }
    enforce(api, policy(api, check, variables=variables, resources=[match("deployments", group="apps")]), binding(api))
    api.post(DEPLOYMENTS, deployment(replicas=5))
    api.post(DEPLOYMENTS, deployment())


def policy_sees_the_old_object_and_the_request(api):
    checks = [
        "request.operation != 'UPDATE' || object.data.id == oldObject.data.id",
        "object != null || !has(oldObject.data.keep)",
    ]
    enforce(api, policy(api, *checks, resources=[match("configmaps", "*")]), binding(api))
    api.post(CONFIG_MAPS, config_map(id="1", keep="yes"))
    api.patch(f"{CONFIG_MAPS}/one", {"data": {"id": "2"}})
    api.delete(f"{CONFIG_MAPS}/one")
    api.patch(f"{CONFIG_MAPS}/one", {"data": {"keep": None}})
    api.delete(f"{CONFIG_MAPS}/one")


def policy_match_conditions_choose_the_requests(api):
    user = grant(api, permit("create", "configmaps"))
    conditions = [{"name": "not-for-admins", "expression": "!('system:masters' in request.userInfo.groups)"}]
    enforce(api, policy(api, "false", matchConditions=conditions), binding(api))
    api.post(CONFIG_MAPS, config_map("by-user"), headers=user)
    api.post(CONFIG_MAPS, config_map("by-admin"), headers=as_user(api.id, "system:masters"))


def policy_binding_narrows_the_match(api):
    narrowed = {
        "objectSelector": {"matchLabels": {"checked": "yes"}},
        "excludeResourceRules": [match() | {"resourceNames": ["spared"]}],
    }
    enforce(api, policy(api, "false"), binding(api, matchResources=narrowed))
    for name, labels in (("plain", None), ("labelled", {"checked": "yes"}), ("spared", {"checked": "yes"})):
        api.post(CONFIG_MAPS, config_map(name, labels))


def policy_errors_follow_the_failure_policy(api):
    lenient = policy(
        api, "object.data.absent == 'x'", name="lenient", failurePolicy="Ignore", resources=[match("secrets")]
    )
    enforce(api, policy(api, "object.data.absent == 'x'"), binding(api), lenient, binding(api, name="lenient"))
    api.post(CONFIG_MAPS, config_map(a="1"))
    api.post(SECRETS, {"metadata": {"name": "one"}})


def _with_parameters(api, **reference):
    checked = policy(
        api,
        "object.type == params.data.type",
        resources=[match("secrets")],
        paramKind={"apiVersion": "v1", "kind": "ConfigMap"},
    )
    enforce(api, checked, binding(api, paramRef=reference))


def _secret(api, kind, **options):
    return api.post(SECRETS, {"metadata": {"name": kind}, "type": kind}, **options)


def policy_reads_its_parameters(api):
    prepare(api, CONFIG_MAPS, config_map("limits", type="good"))
    _with_parameters(api, name="limits", parameterNotFoundAction="Deny")
    api.until(lambda: _secret(api, "good", dryRun="All").code == 201)
    _secret(api, "good")
    _secret(api, "bad")


def policy_without_its_parameters_denies(api):
    _with_parameters(api, name="absent", parameterNotFoundAction="Deny")
    api.until(lambda: "not yet synced" not in str(_secret(api, "good", dryRun="All").body))
    _secret(api, "good")


def policy_and_binding_get_defaults(api):
    api.post(POLICIES, policy(api, "true"))
    api.post(f"{ADMISSION}/validatingadmissionpolicybindings", binding(api, matchResources={}))


def policy_that_does_not_compile_is_refused(api):
    for expression in ("object.", "1 + 1", "params.a == 1", "variables.absent"):
        api.post(POLICIES, policy(api, expression))
