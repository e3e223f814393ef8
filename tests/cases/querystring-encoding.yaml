openapi: 3.2.0
info: {title: Querystring, version: "1"}
paths:
  /books:
    query:
      operationId: find_books
      parameters:
        - name: filter
          in: querystring
          content:
            application/x-www-form-urlencoded:
              schema:
                type: object
                properties:
                  ids: {type: array, items: {type: integer}}
                  year: {type: object}
                  shelf: {type: string}
              encoding:
                ids: {explode: false}
                year: {style: deepObject}
                shelf: {allowReserved: true}
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {text: {type: string}}}
      responses:
        "200":
          description: ok
          content:
            application/json-seq:
              itemSchema: {type: object, properties: {title: {type: string}}}
x-case:
  fault: A whole query ignores its encoding map, or a JSON text sequence is cut at line ends.
  calls:
    - operation: find_books
      arguments: {filter: {ids: [1, 2], year: {gt: 1990}, shelf: a/b}, text: sea}
      request: {method: QUERY, target: "/books?ids=1,2&year%5Bgt%5D=1990&shelf=a/b", json: {text: sea}}
      reply:
        status: 200
        headers: {content-type: application/json-seq}
        text: "\x1e{\n  \"title\": \"A\"\n}\n\x1e{\"title\": \"B\"}\n\x1e{\n\"title\": \"C\"}"
      result: [{title: A}, {title: B}, {title: C}]
