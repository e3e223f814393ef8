openapi: 3.1.0
info:
  title: API
  version: unversioned
servers:
- url: https://octopusx.ai
security:
- bearerAuth: []
paths:
  /v1/chat/completions:
    post:
      x-sdkloom-inferred: true
      x-sdkloom-unread:
      - where: 请求头
        rows:
        - 8e98cb5d
        - 3ba12164
      - where: 请求体
        rows:
        - bba1a950
        - 5e6982d1
        - 368af4ae
        - d1cdaaaa
        - 0fc627c9
        - 4e77c94f
        - 8848726b
        - 486bb4ba
        - c631c34d
        - 4560cf24
        - b5f30b99
        - b5f30b99
        - dbab419c
        - d4a68bea
        - f82f3577
        - d3d44a65
        - '5385e551'
        - 02a33792
        - f21985df
        - 2c9fa486
        - 03ede085
        - 302752a1
        - d05deec9
        - be073381
        - 4c2fead6
        - 5c3ab996
        - 38e800b4
        - 94af3761
        - a31fcb64
        - 546f98c7
        - d28c3560
        - abcbaade
      - where: messages 消息项
        rows:
        - a4e60cc1
        - fca19c51
        - cda956c7
        - 3544a030
        - a2a44e34
      - where: stream_options
        rows:
        - e2444958
        - bbf268c2
      - where: response_format
        rows:
        - 9752834a
        - 95fd263f
      - where: tools 工具项
        rows:
        - 0173d38a
        - 5f747618
      - where: 响应字段
        rows:
        - b41d1258
        - 4bdef025
        - 0976ef0c
        - 5150dffa
        - '05905806'
        - 2382d37c
        - 5b9d1974
        - 32a20434
        - 4e19007e
        - cea77a69
        - 59a15859
        - 3ee1f6e5
        - aa0e5ece
        - ce9749c1
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                model:
                  type: string
                messages:
                  type: array
                  items:
                    type: object
                    properties:
                      role:
                        type: string
                      content:
                        type:
                        - array
                        - string
                        items:
                          type: object
                          properties:
                            type:
                              type: string
                            text:
                              type: string
                            image_url:
                              type: object
                              properties:
                                url:
                                  type: string
                stream:
                  type: boolean
                stream_options:
                  type: object
                  properties:
                    include_usage:
                      type: boolean
                response_format:
                  type: object
                  properties:
                    type:
                      type: string
                    json_schema:
                      type: object
                      properties:
                        name:
                          type: string
                        strict:
                          type: boolean
                        schema:
                          type: object
            examples:
              example1:
                value:
                  model: gpt-5.6-terra
                  messages:
                  - role: user
                    content: How many hearts does an octopus have?
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  object:
                    type: string
                  created:
                    type: integer
                  model:
                    type: string
                  choices:
                    type: array
                    items:
                      type: object
                      properties:
                        index:
                          type: integer
                        message:
                          type: object
                          properties:
                            role:
                              type: string
                            content:
                              type: string
                        finish_reason:
                          type: string
                  usage:
                    type: object
                    properties:
                      prompt_tokens:
                        type: integer
                      completion_tokens:
                        type: integer
                      total_tokens:
                        type: integer
            text/event-stream:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  object:
                    type: string
                  choices:
                    type: array
                    items:
                      type: object
                      properties:
                        index:
                          type: integer
                        delta:
                          type: object
                          properties:
                            role:
                              type: string
                            content:
                              type: string
                        finish_reason: {}
              x-speakeasy-sse-sentinel: '[DONE]'
      x-sdkloom-source: chat-completions.zh.txt
components:
  securitySchemes:
    bearerAuth:
      type: http
      scheme: bearer
