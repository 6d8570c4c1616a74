import json

import pytest

from kubesim.registry.gocompat.text import dump_json
from kubesim.registry.meta.errors import ApiError
from kubesim.registry.schema.body import JSON, PROTOBUF, YAML, read_delete_options, read_object
from kubesim.registry.schema.json_text import MAX_DEPTH

from support.fuzz.wire import codec_of, samples

DEPLOYMENT, CONFIG_MAP = codec_of("apps/v1", "Deployment"), codec_of("v1", "ConfigMap")
DEFINITION = codec_of("apiextensions.k8s.io/v1", "CustomResourceDefinition")


def read(body, codec=CONFIG_MAP, media_type=JSON, validation="Strict", warnings=None):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return read_object(data, media_type, codec, validation, [] if warnings is None else warnings)


def refusal(*arguments, code=400, **options):
    with pytest.raises(ApiError) as raised:
        read(*arguments, **options)
    assert raised.value.code == code
    return raised.value.message


def pod_spec(**spec):
    return {"spec": {"template": {"spec": spec}}}


def test_zero_values_are_dropped_unless_go_can_tell_them_from_absence():
    sent = pod_spec(hostNetwork=False, containers=[{"args": [], "securityContext": {"runAsUser": 0}}])
    sent["spec"] |= {"paused": False, "replicas": 0}
    decoded = read(sent, DEPLOYMENT)
    assert decoded["spec"]["template"]["spec"]["containers"][0]["args"] == []
    assert dump_json(DEPLOYMENT.shape(decoded)["spec"]) == (
        b'{"replicas":0,"selector":null,"template":{"metadata":{},"spec":{"containers":'
        b'[{"name":"","resources":{},"securityContext":{"runAsUser":0}}]}},"strategy":{}}'
    )


def test_nulls_in_collections_become_zero_values():
    assert read({"data": {"b": None, "a": "1"}})["data"] == {"a": "1", "b": ""}


@pytest.mark.parametrize(
    ("spec", "ending"),
    [
        ({"replicas": "2"}, "string into Go struct field DeploymentSpec.spec.replicas of type int32"),
        ({"replicas": 2**31}, "number 2147483648 into Go struct field DeploymentSpec.spec.replicas of type int32"),
        ({"replicas": True}, "bool into Go struct field DeploymentSpec.spec.replicas of type int32"),
        (pod_spec(containers={})["spec"], "PodSpec.spec.template.spec.containers of type []v1.Container"),
        (pod_spec(overhead={"cpu": "1K"})["spec"], "unable to parse quantity's suffix"),
    ],
)
def test_a_value_of_the_wrong_type_is_refused(spec, ending):
    assert refusal({"spec": spec}, DEPLOYMENT).endswith(ending)


def test_bad_base64_is_refused():
    assert refusal({"binaryData": {"a": "not base64"}}).endswith("illegal base64 data at input byte 3")


def test_unknown_and_repeated_fields_are_reported_in_the_order_of_the_text():
    text = b'{"z": {"a": 1, "a": 2}, "data": {"a": "1"}, "data": {"b": "2"}, "metadata": {"Name": "a"}}'
    faults = ['unknown field "z"', 'duplicate field "data"', 'unknown field "metadata.Name"']
    assert refusal(text).endswith("strict decoding error: " + ", ".join(faults))
    for validation, expected in (("Warn", faults), ("Ignore", [])):
        warnings = []
        assert read(text, validation=validation, warnings=warnings)["data"] == {"a": "1", "b": "2"}
        assert warnings == expected


def test_repeated_yaml_keys_are_reported_by_line():
    message = refusal(b"data:\n  a: one\n  a: two\n", media_type=YAML)
    assert message.endswith('strict decoding error: yaml: unmarshal errors:\n  line 3: key "a" already set in map')


@pytest.mark.parametrize(
    ("api_version", "kind", "words"),
    [
        ("batch/v1", "Job", "converting (v1.Job) to (apps.Deployment): unknown conversion"),
        ("batch/v1", "Deployment", 'no kind "Deployment" is registered for version "batch/v1"'),
        ("extensions/v1beta1", "Deployment", "(extensions/v1beta1) does not match the expected API version (apps/v1)"),
    ],
)
def test_a_body_of_another_kind_or_version_is_refused(api_version, kind, words):
    assert words in refusal({"apiVersion": api_version, "kind": kind}, DEPLOYMENT)


def test_an_unknown_format_is_refused():
    assert "accepted media types" in refusal({}, media_type="text/plain", code=415)


@pytest.mark.parametrize(("data", "text"), samples(), ids=[json.loads(text)["kind"] for _, text in samples()])
def test_the_real_servers_protobuf_becomes_its_json(data, text):
    codec = codec_of(json.loads(text)["apiVersion"], json.loads(text)["kind"])
    assert dump_json(codec.shape(read(data, codec, PROTOBUF))) + b"\n" == text


def test_delete_options_come_under_any_version():
    envelope = b"k8s\0\x0a\x18\x0a\x07apps/v1\x12\x0dDeleteOptions\x12\x02\x08\x00"
    assert read_delete_options(envelope, PROTOBUF) == {"gracePeriodSeconds": 0}


def test_a_schema_at_the_nesting_limit_can_be_decoded_and_diagnosed():
    def definition(schema):
        for _ in range(MAX_DEPTH - 6):
            schema = {"items": schema}
        return {"spec": {"versions": [{"schema": {"openAPIV3Schema": schema}}]}}

    assert DEFINITION.shape(read(definition({"type": "string"}), DEFINITION))["spec"]["versions"]
    assert "cannot unmarshal number" in refusal(definition({"type": 1}), DEFINITION)
