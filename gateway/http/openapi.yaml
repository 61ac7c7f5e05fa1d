openapi: 3.0.3
info:
  title: FerryQL HTTP API
  version: "1"
  description: |
    Runs SQL and operates the gateway, with the users, rights, audit log and certificate of the wire
    protocol. Request bodies are JSON, but for uploads.
    A request with a foreign Origin or Host gets 403.
    Every failure is an Error with a status of 400 or more; 401 means that a login is needed.
security: [{basic: []}, {cookie: []}]
paths:
  /v1/login:
    post:
      summary: Log in, and get the cookie.
      security: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [user, password]
              properties: {user: {type: string}, password: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Me"}
        default: {$ref: "#/components/responses/Error"}
  /v1/logout:
    post:
      summary: End the cookie's login, and remove its temporary tables.
      responses: {"204": {description: Done.}}
  /v1/me:
    get:
      summary: Who is asking.
      responses:
        "200": {$ref: "#/components/responses/Me"}
        default: {$ref: "#/components/responses/Error"}
  /v1/query:
    post:
      summary: Run SQL in a new session, and stream the result.
      description: |
        Several statements run as one transaction, and the last one's result is sent. Closing the
        connection cancels the statement. A failure before the first rows is an Error. After them,
        JSON and CSV break off without HTTP's last chunk, and the JSON is left unclosed.

        A plan is the one value of `EXPLAIN (FORMAT JSON[, ANALYZE]) ...`: an array of one Plan.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Request"}}}
      responses:
        "200":
          description: The result, in the form that Accept names.
          content:
            application/json:
              schema:
                allOf:
                  - type: object
                    properties:
                      columns: {type: array, items: {$ref: "#/components/schemas/Column"}}
                      rows: {type: array, items: {type: array, items: {}}}
                  - $ref: "#/components/schemas/Summary"
            application/x-ndjson:
              schema:
                type: string
                description: |
                  A line `{"columns": [Column]}`, a line with an array for each row, and then a last
                  line: `{"end": Summary}`, or an Error. Without that line the result is cut short.
            text/csv:
              schema: {type: string, description: "As COPY (FORMAT csv, HEADER) writes it."}
        default: {$ref: "#/components/responses/Error"}
  /v1/downloads:
    post:
      summary: Get an address from which a browser can download a result as a file.
      description: The address works once, for this user, within a minute. The SQL runs when it is fetched.
      requestBody:
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Request"
                - type: object
                  properties:
                    format:
                      type: string
                      enum: [csv, spreadsheet, json]
                      default: csv
                      description: "`spreadsheet` is CSV with the Request's `spreadsheet` set."
      responses:
        "200":
          description: The address.
          content: {application/json: {schema: {type: object, properties: {url: {type: string}}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/downloads/{ticket}:
    get:
      summary: The result as an attachment, streamed as by /v1/query.
      parameters: [{name: ticket, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: result.csv or result.json.}
        default: {$ref: "#/components/responses/Error"}
  /v1/uploads:
    get:
      summary: The login's temporary tables, by name.
      responses:
        "200":
          description: The tables.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Upload"}}}}
  /v1/uploads/{name}:
    parameters: [{$ref: "#/components/parameters/Upload"}]
    put:
      summary: Make a temporary table of a CSV file, in place of the login's table of that name.
      description: |
        Only this login's requests see it, as `pg_temp.NAME` or `NAME`. It ends at logout, or after
        `http.upload-lifetime` without a query.
      parameters: [{$ref: "#/components/parameters/CsvOptions"}]
      requestBody: {content: {text/csv: {schema: {type: string, format: binary}}}}
      responses:
        "200": {$ref: "#/components/responses/Upload"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Remove the table, if it is there.
      responses: {"204": {description: Done.}}
  /v1/uploads/{name}/preview:
    post:
      summary: Read a CSV file as an upload would, and keep nothing.
      parameters: [{$ref: "#/components/parameters/Upload"}, {$ref: "#/components/parameters/CsvOptions"}]
      requestBody: {content: {text/csv: {schema: {type: string, format: binary}}}}
      responses:
        "200": {$ref: "#/components/responses/Upload"}
        default: {$ref: "#/components/responses/Error"}
  /v1/queries:
    get:
      summary: Running and recent statements of every interface, newest first.
      description: An administrator sees all, and others see their own.
      parameters:
        - {name: ref, in: query, schema: {type: string}, description: Only the user's own with this `ref`.}
      responses:
        "200":
          description: The statements.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Query"}}}}
  /v1/queries/{id}:
    delete:
      summary: Cancel a running statement. Only an administrator may cancel another user's.
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses:
        "204": {description: It is being stopped, or has ended.}
        default: {$ref: "#/components/responses/Error"}
  /v1/history:
    get:
      summary: The user's last 200 requests that had `history` set, newest first.
      responses:
        "200":
          description: The requests.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  properties:
                    id: {type: integer}
                    sql: {type: string}
                    time: {type: string, format: date-time}
                    elapsed_ms: {type: number}
                    rows: {type: integer}
                    error: {type: string, nullable: true}
    delete:
      summary: Forget them.
      responses: {"204": {description: Done.}}
  /v1/saved:
    get:
      summary: The user's saved queries, by name.
      responses:
        "200":
          description: The queries.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  properties:
                    id: {type: integer}
                    name: {type: string}
                    sql: {type: string}
                    time: {type: string, format: date-time}
    post:
      summary: Save a query, in place of the user's query of that name if there is one.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/NamedQuery"}}}
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Error"}
  /v1/saved/{id}:
    delete:
      summary: Forget a saved query.
      parameters: [{$ref: "#/components/parameters/Id"}]
      responses: {"204": {description: Done.}}
  /v1/examples:
    get:
      summary: The queries of ETC/examples.sql, for a first visit. There may be none.
      responses:
        "200":
          description: The queries.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/NamedQuery"}}}}
  /v1/catalogs:
    get:
      summary: The catalogs that the user may see. Reaches no source.
      description: Their schemas, tables and columns come from SQL, such as `SHOW TABLES FROM a.b`.
      responses:
        "200":
          description: The catalogs.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  properties:
                    name: {type: string}
                    connector: {type: string, nullable: true}
                    blacklist: {type: array, items: {type: string}, description: Names from SHOW RULES.}
  /v1/catalogs/{name}/health:
    get:
      summary: Ask the source whether it answers, and wait about two seconds for it.
      parameters: [{$ref: "#/components/parameters/Catalog"}]
      responses:
        "200": {$ref: "#/components/responses/Health"}
        default: {$ref: "#/components/responses/Error"}
  /v1/catalogs/{name}:
    parameters: [{$ref: "#/components/parameters/Catalog"}]
    get:
      summary: A catalog's settings. For administrators.
      responses:
        "200":
          description: The settings, in the file's order, with null for each secret.
          content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      summary: Add or replace a catalog's file, and apply it. For administrators.
      description: "Settings that are wrong change nothing. With `If-None-Match: *`, a name in use gets 412."
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}
      responses:
        "204": {description: The next statement sees it.}
        default: {$ref: "#/components/responses/Error"}
  /v1/catalogs/{name}/test:
    post:
      summary: Try settings against the source without saving them. For administrators.
      description: Like a save, it is refused if it would send a secret of the server's to another place.
      parameters: [{$ref: "#/components/parameters/Catalog"}]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}
      responses:
        "200": {$ref: "#/components/responses/Health"}
        default: {$ref: "#/components/responses/Error"}
  /v1/connectors:
    get:
      summary: The values of connector.name in this build, and their keys. For administrators.
      responses:
        "200":
          description: The connectors.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  properties:
                    name: {type: string}
                    keys:
                      type: array
                      items:
                        type: object
                        properties:
                          name: {type: string}
                          kind: {type: string, enum: [text, secret, bool, integer, duration, size]}
                          default: {type: string, nullable: true}
  /v1/status:
    get:
      summary: The server as a whole. For administrators.
      description: |
        Pools and caches are SQL tables. `system.runtime.catalogs` has name, connector, state
        (`up`, `down` or `broken`), error, blacklist (text[]), connections,
        connections_in_use, connections_limit, waiting, requests, errors, rows and bytes.
        `system.runtime.caches` has name, entries, bytes, limit_bytes, hits, misses, evictions and
        hit_rate (0 to 1). A figure that does not apply is NULL.
      responses:
        "200":
          description: The figures.
          content:
            application/json:
              schema:
                type: object
                properties:
                  uptime_seconds: {type: number}
                  ready: {type: boolean}
                  sessions: {type: integer}
                  queries_running: {type: integer}
                  queries_queued: {type: integer}
                  queries_finished: {type: integer}
                  queries_failed: {type: integer}
                  memory_bytes: {type: integer, description: What statements hold.}
                  memory_limit_bytes: {type: integer}
                  resident_bytes: {type: integer}
  /metrics:
    get:
      summary: Figures in Prometheus's text format. Those of a catalog need a right in it.
      responses: {"200": {description: The figures.}}
  /healthz:
    get:
      summary: The process answers.
      security: []
      responses: {"200": {description: It does.}}
  /readyz:
    get:
      summary: The process takes new work.
      security: []
      responses: {"200": {description: It does.}, "503": {description: It is draining.}}
  /v1/openapi.yaml:
    get:
      summary: This file.
      responses: {"200": {description: This file.}}
components:
  securitySchemes:
    basic: {type: http, scheme: basic}
    cookie: {type: apiKey, in: cookie, name: ferryql}
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: integer}}
    Catalog: {name: name, in: path, required: true, schema: {type: string}}
    Upload: {name: name, in: path, required: true, schema: {type: string, maxLength: 63}}
    CsvOptions:
      name: options
      in: query
      description: What is left out is inferred from the file.
      explode: true
      schema:
        type: object
        properties:
          delimiter: {type: string, description: "One character, or `tab`."}
          header: {type: boolean}
          encoding: {type: string, default: UTF-8, example: windows-1252}
          date-order: {type: string, enum: [dmy, mdy]}
          decimal-separator: {type: string, enum: [".", ","]}
          null-text: {type: string}
          pad-short-rows: {type: boolean, default: false}
  responses:
    Upload:
      description: The table.
      content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}
    Error:
      description: A failure.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Me:
      description: The user.
      content:
        application/json:
          schema:
            type: object
            properties:
              user: {type: string}
              admin: {type: boolean}
              trust: {type: boolean, description: The server asks for no login.}
              version: {type: string}
    Health:
      description: What the source said.
      content:
        application/json:
          schema:
            type: object
            properties:
              ok: {type: boolean}
              elapsed_ms: {type: number}
              schemas: {type: integer, description: "How many it has, for an administrator."}
              warnings: {type: array, items: {type: string}, description: Of a test's settings.}
              error: {$ref: "#/components/schemas/Fault"}
  schemas:
    Fault:
      type: object
      required: [sqlstate, message]
      properties:
        sqlstate: {type: string}
        message: {type: string}
        hint: {type: string}
        position: {type: integer, description: "The character (code point) of `sql`, from 1."}
    Error:
      type: object
      properties: {error: {$ref: "#/components/schemas/Fault"}}
    Request:
      type: object
      required: [sql]
      additionalProperties: false
      properties:
        sql: {type: string}
        params: {type: array, items: {}, description: "For $1, $2 and so on, in one statement."}
        database: {type: string, default: ferryql}
        settings: {type: object, additionalProperties: {type: string}, description: As by SET.}
        max_rows: {type: integer, minimum: 0, description: "Stop after so many; the Summary has `more`. Not for CSV."}
        text:
          type: boolean
          description: |
            Send each value as a string in PostgreSQL's text form, or null. Otherwise values are as
            to_json gives them, so numbers have all their digits.
        spreadsheet:
          type: boolean
          description: CSV gets a byte order mark, and text that starts like a formula gets an apostrophe.
        ref: {type: string, maxLength: 63, description: Any name by which to find it in /v1/queries.}
        history: {type: boolean, description: Keep it in /v1/history.}
        keep_temporary: {type: boolean, description: "Keep the temporary tables that it makes, as uploads are kept."}
    Upload:
      type: object
      properties:
        name: {type: string}
        rows: {type: integer}
        columns:
          type: array
          items:
            type: object
            properties:
              name: {type: string}
              type: {type: string}
              example: {type: string, description: "The start of its first value, for a file just read."}
    Column:
      type: object
      properties:
        name: {type: string}
        type: {type: string, example: "numeric(10,2)"}
        kind: {type: string, enum: [number, boolean, time, text, json, other]}
    Summary:
      type: object
      properties:
        row_count: {type: integer}
        more: {type: boolean, description: "`max_rows` left rows out."}
        command: {type: string, example: SELECT 3}
        elapsed_ms: {type: number}
        notices:
          type: array
          items: {type: object, properties: {severity: {type: string}, message: {type: string}}}
    Query:
      type: object
      properties:
        id: {type: integer}
        session: {type: integer, description: What pg_backend_pid() gives.}
        user: {type: string}
        address: {type: string}
        sql: {type: string, description: "Its first 1,023 bytes."}
        state: {type: string, enum: [queued, running, finished, failed, canceled]}
        started: {type: string, format: date-time}
        elapsed_ms: {type: number}
        rows: {type: integer, description: Given to the client so far.}
        peak_memory: {type: integer}
        error: {type: string, nullable: true}
        sources:
          type: array
          items:
            type: object
            properties: {catalog: {type: string}, rows: {type: integer}, bytes: {type: integer}}
    NamedQuery:
      type: object
      required: [name, sql]
      properties: {name: {type: string}, sql: {type: string}}
    Settings:
      type: object
      required: [properties]
      properties:
        properties:
          type: object
          additionalProperties: {type: string, nullable: true}
          description: |
            The keys of the file, `connector.name` among them. Null stands for the saved secret, which
            is kept only while the keys that say where the source is stay as they are.
    Plan:
      type: object
      properties:
        Plan: {$ref: "#/components/schemas/PlanNode"}
        Shared Plans:
          type: array
          description: What "Read Shared" nodes of the same Name read.
          items: {type: object, properties: {Name: {type: string}, Plan: {$ref: "#/components/schemas/PlanNode"}}}
        Planning Time: {type: number}
        Execution Time: {type: number}
        Peak Memory: {type: integer}
    PlanNode:
      type: object
      description: Other members, such as Join Type, Keys, Condition and Group By, are texts to show.
      properties:
        Node Type: {type: string, example: Scan}
        Plans: {type: array, items: {$ref: "#/components/schemas/PlanNode"}}
        Catalog: {type: string, description: A scan's source.}
        Request: {type: string, description: What a scan sends to it.}
        Plan Rows: {type: integer}
        Executed: {type: boolean}
        Actual Rows: {type: integer}
        Actual Time: {type: number, description: Milliseconds.}
        Bytes: {type: integer}
        Notes: {type: array, items: {type: string}, description: Why the node was not pushed down.}
        Dynamic Filters: {type: array, items: {type: string}, description: "In words, each after its number."}
        Filters Built: {type: array, items: {type: integer}, description: The numbers of a join's dynamic filters.}
        Filters Used: {type: array, items: {type: integer}, description: Those that a scan waits for.}
