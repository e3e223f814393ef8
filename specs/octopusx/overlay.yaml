overlay: 1.1.0
info:
  title: What OctopusX's page says but cannot be read by rule
  version: 1.0.0
actions:
- description: Name the API and say where its facts come from.
  target: $.info
  update:
    title: OctopusX
    description: |-
      Chat completions through the OctopusX gateway.

      The provider's page gives the endpoint, server and authentication, the fields in
      its examples, and each table row's type and whether it is required. Its tables
      have lost their names and literal values. The page declares OpenAI's Chat
      Completions format, so these come from that format and not from the page: the
      name of every field that is in no example, all listed values, defaults and
      numeric ranges, and the insides of `audio`, `prediction`, `web_search_options`,
      `tool_choice`, tool calls, and the audio and file parts of a message.

- description: Set aside the draft's examples, which are the page's own text.
  target: $.paths['/v1/chat/completions'].post..examples
  remove: true

- description: Set aside the fields that the draft knows only from examples.
  target: $.paths['/v1/chat/completions'].post.requestBody.content['application/json'].schema.properties['model','messages','stream','stream_options','response_format']
  remove: true

- description: Set aside the replies' shapes for the same reason.
  target: $.paths['/v1/chat/completions'].post.responses['200'].content.*.schema
  remove: true

- description: The 32 rows of the request table, in the page's order, and the replies.
  target: $.paths['/v1/chat/completions'].post
  update:
    operationId: createChatCompletion
    summary: Create a chat completion
    description: >-
      Send the conversation so far and get the model's next message, whole or as a
      stream. An optional argument has an effect only on models that understand it.
    requestBody:
      content:
        application/json:
          example:
            model: gpt-5.6-terra
            messages:
            - {role: user, content: 'How many hearts does an octopus have?'}
          schema:
            title: ChatCompletionRequest
            required: [model, messages]
            properties:
              model:
                description: Which model answers. The gateway has more than the one listed.
                anyOf:
                - {type: string, enum: [gpt-5.6-terra]}
                - {type: string}
              messages:
                type: array
                description: The conversation so far, oldest first.
                items: {$ref: '#/components/schemas/Message'}
              stream:
                type: boolean
                default: false
                description: Deliver the answer in pieces while it is being written.
              stream_options: {$ref: '#/components/schemas/StreamOptions'}
              max_completion_tokens:
                type: integer
                description: Cut the answer off at this many tokens. Hidden reasoning counts.
              max_tokens:
                type: integer
                deprecated: true
                description: The older form of `max_completion_tokens`.
              temperature:
                type: number
                minimum: 0
                maximum: 2
                default: 1
                description: Raise it for more varied answers, lower it for more repeatable ones.
              top_p:
                type: number
                minimum: 0
                maximum: 1
                default: 1
                description: The share of probability that stays in play at each token.
              n:
                type: integer
                minimum: 1
                maximum: 128
                default: 1
                description: How many separate answers to write.
              stop:
                description: Text that ends the answer as soon as the model writes it.
                oneOf:
                - {type: string}
                - {type: array, items: {type: string}, maxItems: 4}
              frequency_penalty:
                type: number
                minimum: -2
                maximum: 2
                default: 0
                description: Above zero, each use of a token makes its next use less likely.
              presence_penalty:
                type: number
                minimum: -2
                maximum: 2
                default: 0
                description: Above zero, a token that has been used at all is less likely to come again.
              logit_bias:
                type: object
                additionalProperties: {type: integer}
                description: Token ids, each with an amount that favours or discourages it.
              logprobs:
                type: boolean
                default: false
                description: Report how likely each written token was.
              top_logprobs:
                type: integer
                minimum: 0
                maximum: 20
                description: With `logprobs`, how many runners-up to report for each token.
              seed:
                type: integer
                description: Repeat it to make the same answer likely, though not certain.
              response_format: {$ref: '#/components/schemas/ResponseFormat'}
              tools:
                type: array
                description: Functions of yours that the model may ask you to run.
                items: {$ref: '#/components/schemas/Tool'}
              tool_choice:
                description: Forbid, allow or demand a tool call, or demand one tool by name.
                oneOf:
                - {type: string, enum: [none, auto, required]}
                - {$ref: '#/components/schemas/NamedToolChoice'}
              parallel_tool_calls:
                type: boolean
                default: true
                description: Let one answer ask for several tools.
              reasoning_effort:
                type: string
                enum: [none, minimal, low, medium, high, xhigh, max]
                description: How long the model may think before it answers.
              verbosity:
                type: string
                enum: [low, medium, high]
                description: How much the model says.
              modalities:
                type: array
                items: {type: string, enum: [text, audio]}
                default: [text]
                description: The forms that the answer should take.
              audio: {$ref: '#/components/schemas/AudioOptions'}
              prediction: {$ref: '#/components/schemas/Prediction'}
              store:
                type: boolean
                default: false
                description: Keep this answer on the provider's side.
              metadata:
                type: object
                additionalProperties: {type: string}
                maxProperties: 16
                description: Labels of your own for this call.
              service_tier:
                type: string
                enum: [auto, default, flex, scale, priority, fast]
                description: The class of service that handles the call.
              web_search_options: {$ref: '#/components/schemas/WebSearchOptions'}
              prompt_cache_key:
                type: string
                description: Give calls that begin alike the same key, so that they share a cache.
              safety_identifier:
                type: string
                maxLength: 64
                description: Tells your users apart; keep it the same for each of them.
              user:
                type: string
                deprecated: true
                description: The older form of `safety_identifier` and `prompt_cache_key`.
    responses:
      '200':
        description: The model's answer.
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ChatCompletion'}
            example:
              id: chatcmpl_7f3a
              object: chat.completion
              created: 1767225600
              model: gpt-5.6-terra
              choices:
              - index: 0
                message: {role: assistant, content: 'Three: two for the gills and one for the body.'}
                finish_reason: stop
              usage: {prompt_tokens: 15, completion_tokens: 12, total_tokens: 27}
          text/event-stream:
            schema: {$ref: '#/components/schemas/ChatCompletionChunk'}

- description: The nested tables and the reply's fields.
  target: $.components
  update:
    schemas:
      Message:
        type: object
        description: One turn of the conversation.
        required: [role, content]
        properties:
          role:
            type: string
            enum: [system, developer, user, assistant, tool]
            description: Who is speaking.
          content:
            description: What is said. A turn that only calls tools may say nothing.
            oneOf:
            - {type: string}
            - {type: array, items: {$ref: '#/components/schemas/ContentPart'}}
            - {type: 'null'}
          name: {type: string, description: Tells apart speakers who share a role.}
          tool_calls:
            type: array
            description: In an `assistant` turn, the tools that it asked for.
            items: {$ref: '#/components/schemas/ToolCall'}
          tool_call_id:
            type: string
            description: A `tool` turn needs this, to say which call it answers.
      ContentPart:
        oneOf:
        - {$ref: '#/components/schemas/TextPart'}
        - {$ref: '#/components/schemas/ImagePart'}
        - {$ref: '#/components/schemas/AudioPart'}
        - {$ref: '#/components/schemas/FilePart'}
      TextPart:
        type: object
        required: [type, text]
        properties:
          type: {type: string, enum: [text]}
          text: {type: string}
      ImagePart:
        type: object
        required: [type, image_url]
        properties:
          type: {type: string, enum: [image_url]}
          image_url:
            type: object
            required: [url]
            properties:
              url: {type: string, description: 'Where to fetch the picture, or a `data:` URL.'}
              detail: {type: string, enum: [auto, low, high]}
      AudioPart:
        type: object
        required: [type, input_audio]
        properties:
          type: {type: string, enum: [input_audio]}
          input_audio:
            type: object
            required: [data, format]
            properties:
              data: {type: string, description: The recording in base64.}
              format: {type: string, enum: [wav, mp3]}
      FilePart:
        type: object
        required: [type, file]
        properties:
          type: {type: string, enum: [file]}
          file:
            type: object
            properties:
              file_data: {type: string, description: The file in base64.}
              file_id: {type: string}
              filename: {type: string}
      StreamOptions:
        type: object
        description: Settings for a streamed answer.
        properties:
          include_usage: {type: boolean, description: End with one more chunk that has `usage`.}
          include_obfuscation: {type: boolean, description: Pad chunks so that their sizes reveal less.}
      ResponseFormat:
        type: object
        description: Ask for free text, any JSON object, or JSON that fits a schema.
        properties:
          type: {type: string, enum: [text, json_object, json_schema], default: text}
          json_schema:
            type: object
            description: Goes with the type `json_schema`.
            required: [name]
            properties:
              name: {type: string}
              description: {type: string}
              schema: {type: object, description: The JSON Schema that the answer must fit.}
              strict: {type: boolean}
      Tool:
        type: object
        description: A function offered to the model.
        required: [type, function]
        properties:
          type: {type: string, enum: [function]}
          function:
            type: object
            required: [name]
            properties:
              name: {type: string, description: What the model calls it by.}
              description: {type: string, description: Tells the model when it is useful.}
              parameters: {type: object, description: A JSON Schema for its arguments.}
              strict: {type: boolean, description: Hold the arguments to that schema exactly.}
      NamedToolChoice:
        type: object
        required: [type, function]
        properties:
          type: {type: string, enum: [function]}
          function:
            type: object
            required: [name]
            properties:
              name: {type: string}
      AudioOptions:
        type: object
        description: How a spoken answer sounds. Needed when `modalities` has `audio`.
        required: [voice, format]
        properties:
          voice: {type: string}
          format: {type: string, enum: [wav, aac, mp3, flac, opus, pcm16]}
      Prediction:
        type: object
        description: Text that the answer will mostly repeat, so that it comes sooner.
        required: [type, content]
        properties:
          type: {type: string, enum: [content]}
          content:
            oneOf:
            - {type: string}
            - {type: array, items: {$ref: '#/components/schemas/TextPart'}}
      WebSearchOptions:
        type: object
        description: Settings for models that can search the web.
        properties:
          search_context_size: {type: string, enum: [low, medium, high]}
          user_location: {type: object}
      ChatCompletion:
        type: object
        description: A finished answer.
        required: [id, object, created, model, choices]
        properties:
          id: {type: string, description: Identifies this answer.}
          object: {type: string, enum: [chat.completion]}
          created: {type: integer, description: 'When it was written, in seconds since 1970.'}
          model: {type: string, description: The model that answered.}
          choices: {type: array, items: {$ref: '#/components/schemas/Choice'}}
          usage: {$ref: '#/components/schemas/Usage'}
      Choice:
        type: object
        description: One candidate answer.
        required: [index, message, finish_reason]
        properties:
          index: {type: integer, description: Its place in `choices`.}
          message: {$ref: '#/components/schemas/AssistantMessage'}
          finish_reason: {$ref: '#/components/schemas/FinishReason'}
      FinishReason:
        type: string
        description: How an answer came to its end.
        enum: [stop, length, tool_calls, content_filter]
      AssistantMessage:
        type: object
        description: The model's turn.
        required: [role, content]
        properties:
          role: {type: string, enum: [assistant]}
          content: {type: [string, 'null'], description: 'The answer itself, if it has words.'}
          tool_calls:
            type: array
            description: Tools that you are asked to run.
            items: {$ref: '#/components/schemas/ToolCall'}
      ToolCall:
        type: object
        description: A request to run one of your functions.
        required: [id, type, function]
        properties:
          id: {type: string, description: Send it back as `tool_call_id`.}
          type: {type: string, enum: [function]}
          function:
            type: object
            required: [name, arguments]
            properties:
              name: {type: string}
              arguments: {type: string, description: JSON text.}
      Usage:
        type: object
        description: What the call consumed.
        required: [prompt_tokens, completion_tokens, total_tokens]
        properties:
          prompt_tokens: {type: integer, description: Tokens that the model read.}
          completion_tokens: {type: integer, description: Tokens that the model wrote.}
          total_tokens: {type: integer, description: The two added together.}
      ChatCompletionChunk:
        type: object
        description: One piece of a streamed answer.
        required: [id, object, choices]
        properties:
          id: {type: string, description: The same in every chunk of an answer.}
          object: {type: string, enum: [chat.completion.chunk]}
          created: {type: integer}
          model: {type: string}
          choices: {type: array, items: {$ref: '#/components/schemas/ChunkChoice'}}
          usage:
            description: Comes last, when `stream_options` asks for it.
            oneOf:
            - {$ref: '#/components/schemas/Usage'}
            - {type: 'null'}
      ChunkChoice:
        type: object
        required: [index, delta]
        properties:
          index: {type: integer}
          delta: {$ref: '#/components/schemas/Delta'}
          finish_reason:
            oneOf:
            - {$ref: '#/components/schemas/FinishReason'}
            - {type: 'null'}
      Delta:
        type: object
        description: What this chunk adds to the message.
        properties:
          role: {type: string, enum: [assistant]}
          content: {type: [string, 'null']}
          refusal: {type: [string, 'null']}
          tool_calls: {type: array, items: {$ref: '#/components/schemas/ToolCallDelta'}}
      ToolCallDelta:
        type: object
        description: A piece of the tool call at `index`.
        required: [index]
        properties:
          index: {type: integer}
          id: {type: string}
          type: {type: string, enum: [function]}
          function:
            type: object
            properties:
              name: {type: string}
              arguments: {type: string}
