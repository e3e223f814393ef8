openapi: 3.1.0
info: {title: Form encodings, version: "1"}
paths:
  /crates:
    post:
      operationId: pack
      parameters:
        - {name: "ids[]", in: query, style: deepObject, schema: {type: array}}
        - {name: where, in: query, content: {application/x-www-form-urlencoded: {schema: {type: object}}}}
        - {name: Route, in: header, content: {application/json: {schema: {type: object}}}}
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              properties: {lid: {type: object}, tags: {type: array}, sizes: {type: array}}
            encoding:
              lid: {}
              tags: {contentType: text/plain}
              sizes: {explode: false, contentType: application/json}
      responses:
        "204": {description: done}
x-case:
  fault: An encoding without a style changes how a field is written, or its media type outranks its style.
  calls:
    - operation: pack
      arguments: {lid: {w: 1}, tags: [a, b], sizes: [1, 2]}
      request: {method: POST, target: /crates, form: "lid=%7B%22w%22%3A1%7D&tags=a&tags=b&sizes=1,2"}
      reply: {status: 204}
      result: null
    - operation: pack
      arguments: {ids: [7], where: {a: 1, b: 2}, route: {to: é}}
      request: {method: POST, target: "/crates?ids%5B%5D=7&where=a%3D1%26b%3D2", headers: {route: '{"to":"\u00e9"}'}}
      reply: {status: 204}
      result: null
