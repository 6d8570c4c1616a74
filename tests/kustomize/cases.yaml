# A case is a `kustomization`, more `files`, and either what to `expect` or the `error`.
# A file is text, one document or a list of documents. Every case also has the `common` files.
# `expect` maps `Kind/name` to values by JSON pointer, and lists every object of the output, in order.
common:
  web.yaml: &web
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - name: app
              image: example.com:5000/app:1
              args: [--db=localhost:5432]
              envFrom: [configMapRef: {name: settings}]
              ports: [containerPort: 80]
            - {name: log, image: "log@sha256:abc"}
  service.yaml: &service {apiVersion: v1, kind: Service, metadata: {name: db}, spec: {ports: [port: 5432]}}
  widget.yaml: {apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {parts: [{name: a, size: 1}, name: b]}}
  base/web.yaml: *web
  base/kustomization.yaml:
    resources: [web.yaml]
    namePrefix: base-
    configMapGenerator: [{name: settings, literals: [a=1]}]
  tls/kustomization.yaml:
    kind: Component
    secretGenerator: [{name: tls, literals: [key=k]}]
    patches:
      - target: {kind: Deployment}
        patch: '- {op: add, path: /spec/template/spec/volumes, value: [{name: tls, secret: {secretName: tls}}]}'

cases:
  an overlay renames, places and labels its base:
    kustomization: {resources: [base], namespace: prod, nameSuffix: -v2, commonLabels: {tier: "1"}}
    expect:
      ConfigMap/base-settings-v2-h29d89cmmt: {/metadata/namespace: prod}
      Deployment/base-web-v2:
        /spec/selector/matchLabels: {app: web, tier: "1"}
        /spec/template/spec/containers/0/envFrom/0/configMapRef/name: base-settings-v2-h29d89cmmt
  labels leave selectors alone unless asked:
    kustomization: {resources: [web.yaml], labels: [pairs: {a: b}, {pairs: {c: d}, includeTemplates: true}]}
    expect:
      Deployment/web:
        /metadata/labels: {a: b, c: d}
        /spec/selector/matchLabels: {app: web}
        /spec/template/metadata/labels: {app: web, c: d}
  images and replicas find an object by its earlier name:
    kustomization:
      resources: [base]
      replicas: [{name: web, count: 0}]
      images: [{name: "example.com:5000/app", newName: other, digest: "sha256:1"}, {name: log, newTag: "1.10"}]
    expect:
      ConfigMap/base-settings-h29d89cmmt: {}
      Deployment/base-web:
        /spec/replicas: 0
        /spec/template/spec/containers/0/image: other@sha256:1
        /spec/template/spec/containers/1/image: log:1.10
  a generator merges into that of its base:
    kustomization: {resources: [base], configMapGenerator: [{name: settings, behavior: merge, envs: [more.env]}]}
    files: {more.env: "\uFEFF# saved on Windows\r\nb=\"2\"\r\n\r\n"}
    expect:
      ConfigMap/base-settings-2kc5b7bgbf: {/data: {a: "1", b: '"2"'}}
      Deployment/base-web: {}

  a component changes what was gathered before it:
    kustomization: {resources: [base], components: [tls], namePrefix: top-}
    expect:
      ConfigMap/top-base-settings-h29d89cmmt: {}
      Secret/top-tls-282575bf85: {}
      Deployment/top-base-web: {/spec/template/spec/volumes/0/secret/secretName: top-tls-282575bf85}
  components run in order, and may hold components:
    kustomization: {resources: [service.yaml], components: [one, two]}
    files:
      one/kustomization.yaml: {kind: Component, nameSuffix: -one, components: [../two]}
      two/kustomization.yaml: {kind: Component, nameSuffix: -two}
    expect: {Service/db-two-one-two: {}}
  a component sees the generated objects of its parent:
    kustomization: {components: [more], configMapGenerator: [{name: c, literals: [a=0]}]}
    files:
      more/kustomization.yaml: {kind: Component, configMapGenerator: [{name: c, behavior: replace, literals: [a=1]}]}
    expect: {ConfigMap/c-h29d89cmmt: {/data: {a: "1"}}}
  a component is no resource:
    kustomization: {resources: [tls]}
    error: "tls: expected a Kustomization here, found a Component"
  a base is no component:
    kustomization: {components: [base]}
    error: "base: expected a Component here, found a Kustomization"

  a replacement writes between delimiters:
    kustomization:
      resources: [web.yaml, service.yaml]
      namePrefix: x-
      replacements:
        - source: {kind: Service}
          targets:
            - select: {name: web}
              fieldPaths: ["spec.template.spec.containers.[name=app].args.0"]
              options: {delimiter: "=", index: 1}
    expect:
      Service/x-db: {}
      Deployment/x-web: {/spec/template/spec/containers/0/args: [--db=x-db]}
  a replacement makes fields and items, and keeps the type of what it overwrites:
    kustomization: {resources: [web.yaml, service.yaml], replacements: [path: port.yaml]}
    files:
      port.yaml:
        source: {kind: Service, fieldPath: spec.ports.0.port}
        targets:
          - select: {kind: Deployment}
            fieldPaths:
              - metadata.annotations.[example.com/port]
              - spec.template.spec.containers.*.image
              - spec.template.spec.containers.1.ports.[name=db].containerPort
            options: {create: true}
    expect:
      Service/db: {}
      Deployment/web:
        /metadata/annotations: {example.com/port: "5432"}
        /spec/template/spec/containers/1: {name: log, image: "5432", ports: [{name: db, containerPort: 5432}]}
  a replacement copies a map to all but the rejected:
    kustomization:
      resources: [web.yaml, service.yaml, widget.yaml]
      replacements:
        - source: {name: web, fieldPath: spec.selector.matchLabels}
          targets:
            - {select: {}, reject: [kind: Deployment], fieldPaths: [spec.selector], options: {create: true}}
    expect:
      Service/db: {/spec/selector: {app: web}}
      Deployment/web: {/spec/selector: {matchLabels: {app: web}}}
      Widget/w: {/spec/selector: {app: web}}
  a replacement makes a blank text only below an empty map:
    files:
      blank.yaml: "apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: w\nspec:\n  blank: ''\n  empty: {}\n"
    kustomization:
      resources: [blank.yaml]
      replacements:
        - source: {kind: Widget, fieldPath: spec.blank}
          targets: [{select: {kind: Widget}, fieldPaths: [spec.new, spec.empty.a.b], options: {create: true}}]
    expect: {Widget/w: {/spec: {blank: "", new: null, empty: {a: {b: ""}}}}}
  a replacement reaches into JSON text:
    kustomization:
      configMapGenerator: [{name: c, literals: ['app={"db":{"host":"old"}}'], options: {disableNameSuffixHash: true}}]
      replacements: [{sourceValue: new, targets: [{select: {name: c}, fieldPaths: [data.app.db.host]}]}]
    expect: {ConfigMap/c: {/data/app: '{"db":{"host":"new"}}'}}
  a replacement needs one source:
    kustomization: {resources: [web.yaml, service.yaml], replacements: [{source: {version: v1}, targets: []}]}
    error: selects 2 objects instead of one
  a replacement needs its target field:
    kustomization:
      resources: [service.yaml]
      replacements: [{source: {name: db}, targets: [{select: {name: db}, fieldPaths: [spec.absent]}]}]
    error: "replacement 1: Service db (v1): spec.absent: the target has no such field"
  vars are read when the build ends:
    kustomization:
      resources: [service.yaml]
      namePrefix: x-
      commonAnnotations: {at: $(DB):$(PORT) $$(DB) $(OTHER)}
      vars:
        - {name: DB, objref: {apiVersion: v1, kind: Service, name: db}}
        - {name: PORT, objref: {apiVersion: v1, kind: Service, name: db}, fieldref: {fieldpath: "spec.ports[0].port"}}
    expect: {Service/x-db: {/metadata/annotations/at: x-db:5432 $(DB) $(OTHER)}}

  a strategic patch puts its items first, and deletes:
    kustomization: {resources: [web.yaml, service.yaml], patches: [path: patch.yaml]}
    files:
      patch.yaml:
        - <<: *web
          spec: {template: {spec: {containers: [{name: new, image: n}, {name: app, $patch: delete}]}}}
        - {<<: *service, $patch: delete}
    expect:
      Deployment/web: {/spec/template/spec/containers: [{name: new, image: n}, {name: log, image: "log@sha256:abc"}]}
  the lists of an unknown kind are replaced:
    kustomization: &patched-widget
      resources: [widget.yaml]
      patches: [{target: {name: w}, patch: "{kind: Widget, metadata: {name: any}, spec: {parts: [{name: a, on: 2}]}}"}]
    expect: {Widget/w: {/spec/parts: [{name: a, "on": 2}]}}
  an OpenAPI file gives an unknown kind merge keys:
    kustomization: {<<: *patched-widget, openapi: {path: schema.yaml}}
    files:
      schema.yaml:
        definitions:
          Widget:
            x-kubernetes-group-version-kind: [{group: example.com, version: v1, kind: Widget}]
            properties:
              spec:
                properties:
                  parts:
                    {type: array, items: {type: object}, x-kubernetes-patch-strategy: merge, x-kubernetes-patch-merge-key: name}
    expect: {Widget/w: {/spec/parts: [{name: a, size: 1, "on": 2}, name: b]}}
  a JSON patch in brackets must be JSON:
    kustomization: {resources: [service.yaml], patches: [{target: {name: db}, patch: "[{op: remove, path: /spec}]"}]}
    error: a patch that starts with [ must be JSON
  a patch must find its object:
    kustomization: {resources: [service.yaml], patches: [path: web.yaml]}
    error: "web.yaml: a patch without a target must name exactly one object, but 0 are Deployment web"

  field specs escape slashes, create, and enter lists:
    kustomization: {resources: [widget.yaml], configurations: [specs.yaml], commonAnnotations: {a: b}, namePrefix: x-}
    files:
      specs.yaml:
        commonAnnotations: [{kind: Widget, path: 'spec/a\/b/c', create: true}, {kind: Widget, path: spec/absent}]
        namePrefix: [{group: example.com, path: spec/parts/name}, {version: v2, path: spec/parts/size}]
    expect: {Widget/x-w: {/spec: {a/b: {c: {a: b}}, parts: [{name: x-a, size: 1}, name: x-b]}}}
  a configuration adds a name reference:
    kustomization: {resources: [widget.yaml], configurations: [specs.yaml], configMapGenerator: [{name: b, literals: [a=1]}]}
    files: {specs.yaml: {nameReference: [{kind: ConfigMap, fieldSpecs: [{kind: Widget, path: spec/parts/name}]}]}}
    expect: {ConfigMap/b-h29d89cmmt: {}, Widget/w: {/spec/parts/1/name: b-h29d89cmmt}}
  field specs may not disagree on create:
    kustomization: {resources: [web.yaml], configurations: [specs.yaml]}
    files: {specs.yaml: {commonLabels: [path: metadata/labels]}}
    error: conflicting fieldspecs

  built-in plugins run from their settings:
    kustomization: {resources: [widget.yaml], generators: [make.yaml], transformers: [change.yaml], buildMetadata: [originAnnotations]}
    files:
      make.yaml: {apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: c}, literals: [a=1]}
      change.yaml:
        - {apiVersion: builtin, kind: SuffixTransformer, metadata: {name: s}, suffix: -x, fieldSpecs: [path: metadata/name]}
        - apiVersion: builtin
          kind: ValueAddTransformer
          metadata: {name: v}
          value: dev
          targets:
            - fieldPath: metadata/namespace
            - {selector: {kind: Widget}, fieldPath: "spec/parts/[name=b]/home/path"}
            - {selector: {kind: Widget}, fieldPath: "spec/parts/[name=a]/size", filePathPosition: 1}
    expect:
      ConfigMap/c-x-h29d89cmmt:
        /metadata/namespace: dev
        /metadata/annotations/config.kubernetes.io~1origin: |
          configuredIn: make.yaml
          configuredBy:
            apiVersion: builtin
            kind: ConfigMapGenerator
            name: c
      Widget/w-x: {/spec/parts: [{name: a, size: dev/1}, {name: b, home: {path: dev}}]}
  resources are YAML 1.2, where a map's own keys beat merged ones:
    kustomization: {resources: [odd.yaml]}
    files:
      odd.yaml: |
        apiVersion: example.com/v1
        kind: Widget
        metadata: {name: w}
        spec:
          first: &first {a: 1, b: yes}
          second: {a: 2, <<: *first}
    expect: {Widget/w: {/spec/second: {a: 2, b: "yes"}}}
  a resource may not repeat a key:
    kustomization: {resources: [odd.yaml]}
    files: {odd.yaml: "kind: Widget\nmetadata: {name: w}\nspec: 1\nspec: 2\n"}
    error: 'odd.yaml: document 1: line 4: key "spec" already set in map'
  a kustomization may repeat a key:
    kustomization: "kind: Kustomization\napiVersion: ''\nkind: Kustomization\napiVersion: ''\nresources: [service.yaml]\n"
    expect: {Service/db: {}}
  a subject's namespace may not be blank:
    kustomization: {resources: [binding.yaml]}
    files:
      binding.yaml:
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: b}
        subjects: [{kind: ServiceAccount, name: a, namespace: null}]
    error: the namespace of a ServiceAccount subject is blank
  two objects may not share an ID:
    kustomization: {resources: [web.yaml, base/web.yaml]}
    error: two objects have the ID Deployment web (apps/v1)
  a misspelled field is named:
    kustomization: {resource: [web.yaml]}
    error: 'kustomization.yaml: unknown field "resource"'
  a file must lie in or below its kustomization:
    kustomization: {resources: [inner]}
    files: {inner/kustomization.yaml: {resources: [../web.yaml]}}
    error: "inner: ../web.yaml: the file is not in or below"
  a folder may not include itself:
    kustomization: {resources: [inner]}
    files: {inner/kustomization.yaml: {resources: [..]}}
    error: cycle detected
  a patch that adds one port for two protocols may lose one:
    kustomization: {resources: [service.yaml], patches: [path: more.yaml]}
    files:
      more.yaml:
        <<: *service
        spec: {ports: [{name: sip, port: 5060}, {name: sip-udp, port: 5060, protocol: UDP}, {port: 7000, protocol: UDP}]}
    expect:
      Service/db: {/spec/ports: [{name: sip-udp, port: 5060, protocol: UDP}, {port: 7000, protocol: UDP}, port: 5432]}
  of two items of a new list that share a key the last one counts:
    kustomization: {resources: [web.yaml], patches: [path: env.yaml]}
    files:
      env.yaml:
        <<: *web
        spec: {template: {spec: {containers: [{name: app, env: [{name: A, value: x}, name: B, {name: A, value: z}]}]}}}
    expect:
      Deployment/web: {/spec/template/spec/containers/0/env: [{name: A, value: z}, name: B]}
  a replacement inside YAML text keeps its comments, quotes and brackets:
    kustomization:
      configMapGenerator: [{name: app, files: [app.yaml, app.json], options: {disableNameSuffixHash: true}}]
      replacements:
        - sourceValue: "10"
          targets:
            - select: {name: app}
              fieldPaths: ['data.app\.yaml.db.host', 'data.app\.yaml.db.pool', 'data.app\.yaml.db.new', 'data.app\.json.host']
              options: {delimiter: ., index: 1, create: true}
    files:
      app.json: '{"retries": 3, "host": "a.b"}'
      app.yaml: |
        # settings

        db:   # primary
            host: a.b.c    # edited
            pool: 3

            # in seconds
            waits: [1,   2]
            user: &user 'admin'
        owner: *user
    expect:
      ConfigMap/app:
        /data/app.json: '{"host":"10","retries":3}'
        /data/app.yaml: |-
          # settings

          db: # primary
            host: "10" # edited
            pool: 10
            # in seconds
            waits: [1, 2]
            user: &user 'admin'
            new: 10
          owner: *user
  a directive that stands alone after one in a port takes that port's key:
    kustomization:
      resources: [service.yaml]
      patches:
        - patch: >-
            {apiVersion: v1, kind: Service, metadata: {name: db},
             spec: {ports: [{port: 1, $patch: delete}, {$patch: delete}]}}
    expect:
      Service/db: {/spec/ports: [port: 1, port: 5432]}
  folded text and blanks in braces come out as Go prints them:
    kustomization: {resources: [styles.yaml]}
    files:
      styles.yaml: |
        apiVersion: example.com/v1
        kind: Widget
        metadata: {name: w}
        spec:
          braced: {blank: , nothing: null}
          blank:
          script: >
            if x
              then y
            fi
    expect:
      Widget/w: {/spec: {braced: {blank: "", nothing: null}, blank: null, script: "if x\n\n  then y\nfi\n"}}
  transformerAnnotations names every transformer that ran:
    kustomization:
      resources: [base]
      labels: [pairs: {a: b}]
      transformers: ["{apiVersion: builtin, kind: SuffixTransformer, metadata: {name: s}, fieldSpecs: []}"]
      buildMetadata: [transformerAnnotations]
    expect:
      ConfigMap/base-settings-h29d89cmmt: {}
      Deployment/base-web:
        /metadata/annotations/alpha.config.kubernetes.io~1transformations: |
          - configuredIn: base/kustomization.yaml
            configuredBy:
              apiVersion: builtin
              kind: PrefixTransformer
          - configuredIn: kustomization.yaml
            configuredBy:
              apiVersion: builtin
              kind: LabelTransformer
          - configuredIn: kustomization.yaml
            configuredBy:
              apiVersion: builtin
              kind: LabelTransformer
          - configuredIn: kustomization.yaml
            configuredBy:
              apiVersion: builtin
              kind: SuffixTransformer
              name: s
  a validator may add one label:
    kustomization: {resources: [service.yaml], validators: [check.yaml]}
    files:
      check.yaml: &check
        {apiVersion: builtin, kind: LabelTransformer, metadata: {name: v}, labels: {validated-by: v},
         fieldSpecs: [{path: metadata/labels, create: true}]}
    expect:
      Service/db: {/metadata/labels: {validated-by: v}}
  a validator may change nothing else:
    kustomization: {resources: [service.yaml], validators: [check.yaml]}
    files: {check.yaml: {<<: *check, labels: {a: b}}}
    error: a validator must not change the objects
  the rarer built-in plugins run:
    kustomization: {resources: [base], generators: [account.yaml], transformers: [hash.yaml]}
    files:
      hash.yaml: {apiVersion: builtin, kind: HashTransformer, metadata: {name: h}}
      account.yaml:
        {apiVersion: builtin, kind: IAMPolicyGenerator, metadata: {name: g}, cloud: gke,
         kubernetesService: {name: app}, serviceAccount: {name: robot, projectId: shop}}
    expect:
      ServiceAccount/app: {/metadata/annotations: {iam.gke.io/gcp-service-account: robot@shop.iam.gserviceaccount.com}}
      ConfigMap/base-settings-h29d89cmmt-h29d89cmmt: {}
      Deployment/base-web: {}
  a step finds an object by what an earlier step gave it:
    kustomization:
      resources: [web.yaml, service.yaml]
      patches:
        - {target: {labelSelector: tier=front}, patch: '[{"op": "remove", "path": "/spec"}]'}
        - {target: {name: web}, patch: '[{"op": "add", "path": "/metadata", "value": {"name": "shop", "labels": {"tier": "front"}}}]'}
        - {target: {labelSelector: tier=front}, patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'}
        - {target: {name: "sh?o.*"}, patch: '[{"op": "add", "path": "/spec/replicas", "value": 2}]'}
      images: [{name: log, newName: logger}, {name: logger, newTag: "2"}]
    expect:
      Service/db: {}
      Deployment/shop: {/spec/paused: true, /spec/replicas: 2, /spec/template/spec/containers/1/image: "logger:2"}
