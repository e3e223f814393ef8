openapi: 3.0.3
info: {title: Misplaced schemas, version: "1"}
paths:
  /pegs:
    post:
      operationId: body_parameter
      parameters: [{$ref: "#/components/parameters/Peg"}]
      responses:
        "200 OK": {description: ok, schema: {$ref: "#/components/schemas/Pegs"}}
    put:
      operationId: form_parameters
      parameters: [{name: pegSize, in: formData, type: integer}]
      responses:
        "200": {$ref: "#/components/schemas/Pegs"}
    patch:
      operationId: bare_schema
      requestBody: {$ref: "#/components/schemas/Peg"}
      responses:
        "200": {description: ok, content: {application/json: {$ref: "#/components/schemas/Pegs"}}}
components:
  parameters:
    Peg: {name: peg, in: body, schema: {$ref: "#/components/schemas/Peg"}}
  schemas:
    Peg: {type: object, required: [pegSize], properties: {pegSize: {type: integer}}}
    Pegs: {type: array, items: {$ref: "#/components/schemas/Peg"}}
x-case:
  fault: A body or reply that an OpenAPI 3 document declares in Swagger's way, or as a bare schema, is lost.
  calls:
    - operation: body_parameter
      arguments: {peg_size: 4}
      request: {method: POST, target: /pegs, json: {pegSize: 4}}
      reply: &reply {status: 200, headers: {content-type: application/json}, json: [{pegSize: 4}]}
      result: [{pegSize: 4}]
      classes: [Peg]
    - operation: form_parameters
      arguments: {peg_size: 4}
      request: {method: PUT, target: /pegs, form: pegSize=4}
      reply: *reply
      result: [{pegSize: 4}]
      classes: [Peg]
    - operation: bare_schema
      arguments: {peg_size: 4}
      request: {method: PATCH, target: /pegs, json: {pegSize: 4}}
      reply: *reply
      result: [{pegSize: 4}]
      classes: [Peg]
