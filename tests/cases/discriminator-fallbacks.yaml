openapi: 3.2.0
info: {title: Discriminator fallbacks, version: "1"}
paths:
  /pets:
    get:
      operationId: list_pets
      responses:
        "200":
          description: ok
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Pet"}}
  /toys:
    get:
      operationId: list_toys
      responses:
        "200":
          description: ok
          content:
            application/json:
              schema:
                type: array
                items:
                  oneOf:
                    - $ref: "#/components/schemas/Ball"
                    - $ref: "#/components/schemas/OtherToy"
                  discriminator:
                    propertyName: kind
                    mapping: {Kite: "left-behind.yaml#/Kite"}
                    defaultMapping: OtherToy
components:
  schemas:
    Pet:
      type: object
      properties: {petType: {type: string}}
      discriminator: {propertyName: petType}
    Cat:
      allOf: [{$ref: "#/components/schemas/Pet"}, {properties: {lives: {type: integer}}}]
    Ball: {type: object, properties: {kind: {type: string}}}
    OtherToy: {type: object, properties: {kind: {type: string}}}
x-case:
  fault: A value that no mapping names loses its parent's class or the defaultMapping, or a mapping left behind by a bundler stops generation.
  calls:
    - operation: list_pets
      arguments: {}
      request: {method: GET, target: /pets}
      reply: {status: 200, headers: {content-type: application/json}, json: &pets [{petType: Cat, lives: 9}, {petType: Eel, volts: 600}]}
      result: *pets
      classes: [Cat, Pet]
    - operation: list_toys
      arguments: {}
      request: {method: GET, target: /toys}
      reply: {status: 200, headers: {content-type: application/json}, json: &toys [{kind: Ball}, {kind: Kite}, {}]}
      result: *toys
      classes: [Ball, OtherToy, OtherToy]
