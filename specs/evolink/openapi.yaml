openapi: 3.1.0
info:
  title: EvoLink
  description: Chat completions from the GPT-5.1 models, through the EvoLink gateway.
  version: 1.0.0
servers:
- url: https://direct.evolink.ai
  description: The main address for text models.
- url: https://api.evolink.ai
  description: The backup, for when the main address cannot be reached.
security:
- bearerAuth: []
tags:
- name: Chat
  description: Conversations with a model.
paths:
  /v1/chat/completions:
    post:
      tags:
      - Chat
      summary: Create a chat completion
      description: Send the conversation so far and get the model's next message. Messages can hold pictures, and the model can ask for your tools to be run.
      operationId: createChatCompletion
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChatCompletionRequest'
            examples:
              question:
                summary: One question
                value:
                  model: gpt-5.1
                  messages:
                  - role: user
                    content: Why do tides come twice a day?
              brief:
                summary: A short answer in a set style
                value:
                  model: gpt-5.1-chat
                  messages:
                  - role: system
                    content: Answer as a ship's log would.
                  - role: user
                    content: Describe a calm morning.
                  max_tokens: 120
              lookup:
                summary: A question that needs a tool
                value:
                  model: gpt-5.1
                  messages:
                  - role: user
                    content: Has parcel 4417 left the depot?
                  tools:
                  - type: function
                    function:
                      name: track_parcel
                      description: Finds where a parcel is.
                      parameters:
                        type: object
                        properties:
                          number:
                            type: string
                        required:
                        - number
      responses:
        '200':
          description: The model's answer.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChatCompletionResponse'
              example:
                id: chatcmpl-7f3a
                model: gpt-5.1
                object: chat.completion
                created: 1767225600
                choices:
                - index: 0
                  message:
                    role: assistant
                    content: The Moon raises a bulge on each side of the Earth.
                  finish_reason: stop
                usage:
                  prompt_tokens: 14
                  completion_tokens: 12
                  total_tokens: 26
        '400':
          description: The gateway could not accept the request as written.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorResponse'
        '401':
          description: The API key was not accepted.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorResponse'
        '402':
          description: The account has too little credit for this call.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorResponse'
        '429':
          description: Calls are arriving faster than the account allows.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorResponse'
        '500':
          description: Something went wrong on the gateway's side.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErrorResponse'
components:
  schemas:
    AssistantMessage:
      type: object
      description: The model's turn.
      properties:
        role:
          type: string
          enum:
          - assistant
        content:
          type: string
          description: The answer itself.
        reasoning_content:
          type: string
          description: The working behind the answer. Other models than `gpt-5.1-thinking` leave it out.
    ChatCompletionRequest:
      type: object
      required:
      - model
      - messages
      properties:
        model:
          type: string
          description: Which model answers. Choose `gpt-5.1-chat` for dialogue, or `gpt-5.1-thinking` to get `reasoning_content` with the answer.
          enum:
          - gpt-5.1
          - gpt-5.1-chat
          - gpt-5.1-thinking
        messages:
          type: array
          description: The conversation so far, oldest first.
          items:
            $ref: '#/components/schemas/Message'
          minItems: 1
        stream:
          type: boolean
          description: Deliver the answer in pieces while it is being written.
          default: false
        max_tokens:
          type: integer
          description: Cut the answer off at this many tokens.
          minimum: 1
        temperature:
          type: number
          description: Raise it for more varied answers, lower it for more repeatable ones.
          minimum: 0
          maximum: 2
          default: 1
        top_p:
          type: number
          description: The share of probability that stays in play at each token; the unlikely tail is dropped.
          minimum: 0
          maximum: 1
          default: 1
        frequency_penalty:
          type: number
          description: Above zero, each use of a token makes its next use less likely.
          minimum: -2
          maximum: 2
          default: 0
        presence_penalty:
          type: number
          description: Above zero, a token that has been used at all is less likely to come again.
          minimum: -2
          maximum: 2
          default: 0
        stop:
          description: Text that ends the answer as soon as the model writes it.
          oneOf:
          - type: string
          - type: array
            items:
              type: string
            maxItems: 4
        tools:
          type: array
          description: Functions of yours that the model may ask you to run.
          items:
            $ref: '#/components/schemas/Tool'
    ChatCompletionResponse:
      type: object
      description: A finished answer.
      properties:
        id:
          type: string
          description: Identifies this answer.
        model:
          type: string
          description: The model that answered.
        object:
          type: string
          enum:
          - chat.completion
        created:
          type: integer
          description: When it was written, in seconds since 1970.
        choices:
          type: array
          description: What the model wrote.
          items:
            $ref: '#/components/schemas/Choice'
        usage:
          $ref: '#/components/schemas/Usage'
    Choice:
      type: object
      description: One candidate answer.
      properties:
        index:
          type: integer
          description: Its place in `choices`.
        message:
          $ref: '#/components/schemas/AssistantMessage'
        finish_reason:
          type: string
          description: How the answer came to its end.
          enum:
          - stop
          - length
          - tool_calls
          - content_filter
    ContentPart:
      oneOf:
      - $ref: '#/components/schemas/TextContent'
      - $ref: '#/components/schemas/ImageContent'
    ErrorResponse:
      type: object
      description: Why a call failed.
      properties:
        error:
          type: object
          properties:
            code:
              type: integer
              description: Repeats the reply's HTTP status.
            message:
              type: string
              description: What went wrong, for people to read.
            type:
              type: string
              description: What went wrong, for programs to match on.
            fallback_suggestion:
              type: string
              description: What to try next.
    ImageContent:
      type: object
      description: A picture for the model to look at.
      required:
      - type
      - image_url
      properties:
        type:
          type: string
          enum:
          - image_url
        image_url:
          type: object
          required:
          - url
          properties:
            url:
              type: string
              format: uri
              description: Where to fetch the picture, or the picture itself as a base64 `data:` URL.
    Message:
      type: object
      description: One turn of the conversation.
      required:
      - role
      - content
      properties:
        role:
          type: string
          description: Who is speaking.
          enum:
          - user
          - assistant
          - system
        content:
          description: What is said, as a string or as a list of text and picture parts.
          oneOf:
          - type: string
          - type: array
            items:
              $ref: '#/components/schemas/ContentPart'
    TextContent:
      type: object
      description: Words in a message that has several parts.
      required:
      - type
      - text
      properties:
        type:
          type: string
          enum:
          - text
        text:
          type: string
    Tool:
      type: object
      description: A function offered to the model.
      required:
      - type
      - function
      properties:
        type:
          type: string
          enum:
          - function
        function:
          type: object
          required:
          - name
          - description
          - parameters
          properties:
            name:
              type: string
              description: What the model calls it by.
            description:
              type: string
              description: Tells the model when it is useful.
            parameters:
              type: object
              description: A JSON Schema for its arguments.
    Usage:
      type: object
      description: What the call consumed.
      properties:
        prompt_tokens:
          type: integer
          description: Tokens that the model read.
        completion_tokens:
          type: integer
          description: Tokens that the model wrote.
        total_tokens:
          type: integer
          description: The two added together.
  securitySchemes:
    bearerAuth:
      type: http
      scheme: bearer
      description: Keys are issued at https://evolink.ai/dashboard/keys.
