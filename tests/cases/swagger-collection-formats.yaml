swagger: "2.0"
info: {title: Collection formats, version: "1"}
paths:
  /items/{ids}:
    post:
      operationId: mark_items
      parameters:
        - {name: ids, in: path, required: true, type: array, items: {type: integer}, collectionFormat: pipes}
        - {name: X-Scopes, in: header, type: array, items: {type: string}, collectionFormat: ssv}
        - {name: plain, in: query, type: array, items: {type: string}}
        - {name: tabs, in: query, type: array, items: {type: string}, collectionFormat: tsv}
        - {name: joined, in: formData, type: array, items: {type: string}}
        - {name: each, in: formData, type: array, items: {type: string}, collectionFormat: multi}
      responses: {204: {description: done}}
x-case:
  fault: collectionFormat is honoured only in the query, or its default is taken to be multi.
  calls:
    - operation: mark_items
      arguments: {ids: [1, 2], x_scopes: [r, w], plain: [a, b], tabs: [a, b], joined: [a, b], each: [a, b]}
      request: {method: POST, target: "/items/1%7C2?plain=a,b&tabs=a%09b", headers: {x-scopes: r w}, form: "joined=a,b&each=a&each=b"}
      reply: {status: 204}
      result: null
