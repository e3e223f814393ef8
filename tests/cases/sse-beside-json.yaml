openapi: 3.1.0
info: {title: Events beside JSON, version: "1"}
paths:
  /runs:
    post:
      operationId: create_run
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {mode: {enum: [blocking, streaming]}}}
      responses:
        "200":
          description: ok
          content:
            application/json:
              schema: {type: object, properties: {answer: {type: string}}}
            text/event-stream:
              schema: {type: object, properties: {piece: {type: string}}}
x-case:
  fault: A stream that no boolean flag turns on is dropped, so its reply is read as JSON.
  calls:
    - operation: create_run
      arguments: {mode: blocking}
      request: {method: POST, target: /runs, json: {mode: blocking}}
      reply: {status: 200, headers: {content-type: application/json}, json: {answer: ab}}
      result: {answer: ab}
    - operation: create_run
      arguments: {mode: streaming}
      request: {method: POST, target: /runs, json: {mode: streaming}}
      reply:
        status: 200
        headers: {content-type: text/event-stream}
        text: "data: {\"piece\": \"a\"}\n\ndata: {\"piece\": \"b\"}\n\n"
      result: [{piece: a}, {piece: b}]
