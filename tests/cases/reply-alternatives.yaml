openapi: 3.1.0
info: {title: Reply alternatives, version: "1"}
paths:
  /tally:
    get:
      operationId: get_tally
      parameters:
        - {name: If-None-Match, in: header, schema: {type: string}}
      responses:
        "200":
          description: ok
          content:
            application/x-tally-json-1.1: {schema: {$ref: "#/components/schemas/Tally"}}
            text/plain: {schema: {$ref: "#/components/schemas/Tally"}}
            text/csv: {schema: {type: string}}
        "304": {description: unchanged}
components:
  schemas:
    Tally: {type: object, properties: {votes: {type: integer}}}
x-case:
  fault: A declared media type beside JSON is parsed as JSON, or a declared 304 is an error.
  calls:
    - operation: get_tally
      arguments: {}
      request: {method: GET, target: /tally, headers: {accept: application/x-tally-json-1.1}}
      reply: {status: 200, headers: {content-type: text/plain}, json: {votes: 3}}
      result: {votes: 3}
    - operation: get_tally
      arguments: {extra_headers: {Accept: text/csv}}
      request: {method: GET, target: /tally, headers: {accept: text/csv}}
      reply: {status: 200, headers: {content-type: text/csv}, text: "votes\n3"}
      result: "votes\n3"
    - operation: get_tally
      arguments: {if_none_match: v1}
      request: {method: GET, target: /tally}
      reply: {status: 304}
      result: null
