AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Stampede's functions, API, queues, site and alarms. See docs/deploying.md.

Parameters:
  Release:
    Type: String
    Description: Anything that changes when the migrations do. `make deploy` gives a digest of the migrate function.

  # From data.yaml, or your own.
  SubnetIds:
    Type: CommaDelimitedList
    Description: Private subnets from which MySQL, Redis, S3, SQS, Secrets Manager, SNS and SES can be reached.
  SecurityGroupId:
    Type: String
    Description: A security group that those let in.
  DatabaseUrl:
    Type: String
    AllowedPattern: mysql://[^@]+
    ConstraintDescription: must be mysql://host/database, with the login in DatabaseSecretArn
  DatabaseSecretArn:
    Type: String
    Description: A secret with the JSON fields username and password.
  RedisUrl:
    Type: String
    AllowedPattern: rediss?://[^@]+
    ConstraintDescription: must be rediss://host:port, with the password in RedisSecretArn
  RedisCluster:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
  RedisSecretArn:
    Type: String
    Description: A secret with the JSON field password, and optionally username.

  # The product.
  TimeZone: {Type: String, Default: Asia/Shanghai}
  AllowedCountries: {Type: String, Default: CN, Description: "Countries whose phones may log in, such as CN,US."}
  Currency: {Type: String, Default: cny, Description: The currency of every price. It must be one with cents.}
  StripeSecretArn:
    Type: String
    Default: ""
    Description: A secret with the JSON fields secretKey and webhookSecret. Without it, only store credit pays.
  MessagingSecretArn:
    Type: String
    Default: ""
    Description: A secret with the credentials of Aliyun, an SMS hook or an SMTP server. SNS and SES need none.
  MailFrom:
    Type: String
    Default: ""
    AllowedPattern: ([^ <>@]+@[^ <>@]+)?
    ConstraintDescription: must be a bare address, such as shop@example.com
    Description: A bare address that SES has verified. Without it, no mail is sent.
  AlarmEmail: {Type: String, Default: "", Description: Who hears of alarms.}
  SmsSpendAlarmDollars:
    Type: Number
    Default: 0
    MinValue: 0
    Description: An alarm rings when the month's SMS through SNS have cost more. 0 makes no such alarm.
  DomainName: {Type: String, Default: "", Description: The site's own domain. Needs CertificateArn.}
  CertificateArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:[a-z-]+:acm:us-east-1:.+)?
    ConstraintDescription: must be the ARN of an ACM certificate in us-east-1
  WebAclArn: {Type: String, Default: "", Description: A WAF web ACL for CloudFront in us-east-1.}

  # Limits. The defaults fit a new account and the trial database; docs/capacity.md says how to raise them.
  Architecture: {Type: String, Default: x86_64, AllowedValues: [x86_64, arm64]}
  PurchaseRate: {Type: Number, Default: 100, MinValue: 1, Description: Purchase attempts a second.}
  PurchaseBurst: {Type: Number, Default: 100, MinValue: 1, Description: Purchase attempts at once.}
  ApiRate: {Type: Number, Default: 50, MinValue: 1, Description: Requests a second on each other route.}
  PurchaseConcurrency:
    Type: Number
    Default: 0
    MinValue: 0
    Description: Reserved concurrency of seckill. 0 reserves none, as a new account has none to reserve.
  EntryConcurrency:
    Type: Number
    Default: 0
    MinValue: 0
    Description: Reserved concurrency of entry, which bounds the crowd that a line sends to MySQL. 0 reserves none.
  MerchantConcurrency:
    Type: Number
    Default: 0
    MinValue: 0
    Description: Reserved concurrency of merchant, and as much again of admin. 0 reserves none.
  ApiConcurrency:
    Type: Number
    Default: 0
    MinValue: 0
    Description: Reserved concurrency of each other HTTP function, which bounds their connections. 0 reserves none.
  QueueConcurrency:
    Type: Number
    Default: 2
    MinValue: 2
    MaxValue: 1000
    Description: The most batches of one queue that are handled at once.

Rules:
  DomainNeedsCertificate:
    RuleCondition: !Not [!Equals [!Ref DomainName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref CertificateArn, ""]]
        AssertDescription: DomainName needs CertificateArn.

Conditions:
  HasStripe: !Not [!Equals [!Ref StripeSecretArn, ""]]
  HasMessagingSecret: !Not [!Equals [!Ref MessagingSecretArn, ""]]
  HasMail: !Not [!Equals [!Ref MailFrom, ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasSmsSpendAlarm: !Not [!Equals [!Ref SmsSpendAlarmDollars, "0"]]
  HasDomain: !Not [!Equals [!Ref DomainName, ""]]
  HasWebAcl: !Not [!Equals [!Ref WebAclArn, ""]]
  LimitsPurchases: !Not [!Equals [!Ref PurchaseConcurrency, "0"]]
  LimitsEntries: !Not [!Equals [!Ref EntryConcurrency, "0"]]
  LimitsMerchants: !Not [!Equals [!Ref MerchantConcurrency, "0"]]
  LimitsApi: !Not [!Equals [!Ref ApiConcurrency, "0"]]

Mappings:
  # Events that a function takes and that change nothing. See KeepActiveRole.
  EmptyEvents:
    Http:
      Json: >-
        {"version":"2.0","routeKey":"$default","rawPath":"/","rawQueryString":"","headers":{"host":"localhost"},
        "requestContext":{"stage":"$default","timeEpoch":0,"http":{"method":"GET","path":"/"}}}
    Queue: {Json: '{"Records":[]}'}
    Operator: {Json: '{"arguments":["--version"]}'}

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [!Ref Architecture]
    MemorySize: 512
    Timeout: 25
    VpcConfig: {SubnetIds: !Ref SubnetIds, SecurityGroupIds: [!Ref SecurityGroupId]}
    # One group for all, so that one query follows an order from function to function.
    LoggingConfig: {LogGroup: !Ref FunctionLogs}
    Environment:
      # `make deploy` adds the [settings] of deploy.toml here, in a copy of this file.
      Variables:
        DATABASE_URL: !Ref DatabaseUrl
        DATABASE_SECRET_ARN: !Ref DatabaseSecretArn
        REDIS_URL: !Ref RedisUrl
        REDIS_CLUSTER: !Ref RedisCluster
        REDIS_SECRET_ARN: !Ref RedisSecretArn
        ORDER_QUEUE_URL: !Ref OrderQueue
        ORDER_DEAD_LETTER_QUEUE_URL: !Ref OrderDeadLetters
        EXPIRY_QUEUE_URL: !Ref ExpiryQueue
        EXPIRY_DEAD_LETTER_QUEUE_URL: !Ref ExpiryDeadLetters
        NOTICE_QUEUE_URL: !Ref NoticeQueue
        NOTICE_DEAD_LETTER_QUEUE_URL: !Ref NoticeDeadLetters
        WEBHOOK_QUEUE_URL: !Ref WebhookQueue
        WEBHOOK_DEAD_LETTER_QUEUE_URL: !Ref WebhookDeadLetters
        PICTURE_BUCKET: !Ref PictureBucket
        SITE_URL: !If [HasDomain, !Sub "https://${DomainName}", !Sub "https://${Distribution.DomainName}"]
        ORIGIN_SECRET: !Sub "{{resolve:secretsmanager:${OriginSecret}:SecretString:::}}"
        METRICS_NAMESPACE: !Sub Stampede/${AWS::StackName}
        TIME_ZONE: !Ref TimeZone
        ALLOWED_COUNTRIES: !Ref AllowedCountries
        CURRENCY: !Ref Currency
        STRIPE_SECRET_ARN: !If [HasStripe, !Ref StripeSecretArn, !Ref AWS::NoValue]
        MESSAGING_SECRET_ARN: !If [HasMessagingSecret, !Ref MessagingSecretArn, !Ref AWS::NoValue]
        MAIL_FROM: !If [HasMail, !Ref MailFrom, !Ref AWS::NoValue]

Resources:
  # ---------------------------------------------------------------- What a function may be allowed to do
  # By default IAM attaches ten managed policies to a role, and SAM uses two. A function's other rights are inline.

  UseDatabase:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref DatabaseSecretArn}
  UseCache:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref RedisSecretArn}
  UseStripe:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasStripe
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref StripeSecretArn}
  UseMessagingSecret:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasMessagingSecret
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref MessagingSecretArn}
  SendOrders:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt OrderQueue.Arn}
  SendExpiries:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt ExpiryQueue.Arn}
  SendNotices:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt NoticeQueue.Arn}
  CountOrders:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sqs:GetQueueAttributes
            Resource: [!GetAtt OrderQueue.Arn, !GetAtt OrderDeadLetters.Arn]
  # A phone number has no ARN, so this allows all but topics and apps.
  SendTexts:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sns:Publish
            NotResource: arn:*:sns:*:*:*
  SendMail:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasMail
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ses:SendEmail
            Resource: "*"
            Condition: {StringEquals: {"ses:FromAddress": !Ref MailFrom}}
  DeletePictures:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: s3:DeleteObject, Resource: !Sub "${PictureBucket.Arn}/imgs/*"}
  KeepPictures:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:PutObject, s3:DeleteObject]
            Resource: !Sub ${PictureBucket.Arn}/imgs/*

  # ---------------------------------------------------------------- The migration, which all other functions wait for

  MigrateFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: ../../target/lambda/migrate
      Timeout: 900
      Environment: {Variables: {SERVICE_TIMEOUT_MS: "20000"}} # No buyer is waiting.
      Policies: [!Ref UseDatabase]
  Migration:
    Type: Custom::Migration
    Properties:
      ServiceToken: !GetAtt MigrateFunction.Arn
      ServiceTimeout: 960
      # A custom resource runs again only when a property changes.
      Release: !Ref Release
      Database: !Ref DatabaseUrl

  # ---------------------------------------------------------------- The API
  # Routes are spelled out, not SAM events: those would make the API depend on the functions, which depend on the
  # site's address, which depends on the API.

  Api:
    Type: AWS::ApiGatewayV2::Api
    Properties: {Name: !Ref AWS::StackName, ProtocolType: HTTP}
  ApiStage:
    Type: AWS::ApiGatewayV2::Stage
    DependsOn: [SeckillAnyRoute, PartnerAnyRoute]
    Properties:
      ApiId: !Ref Api
      StageName: $default
      AutoDeploy: true
      DefaultRouteSettings: {ThrottlingRateLimit: !Ref ApiRate, ThrottlingBurstLimit: !Ref ApiRate}
      RouteSettings:
        ANY /voucher-order/seckill/{proxy+}:
          {ThrottlingRateLimit: !Ref PurchaseRate, ThrottlingBurstLimit: !Ref PurchaseBurst}
        # A store logs its crowd in as fast as the crowd buys.
        ANY /partner/{proxy+}: {ThrottlingRateLimit: !Ref PurchaseRate, ThrottlingBurstLimit: !Ref PurchaseBurst}
      AccessLogSettings:
        DestinationArn: !GetAtt ApiLogs.Arn
        Format: >-
          {"gateway_id":"$context.requestId", "request_id":"$context.integration.requestId",
          "route":"$context.routeKey", "status":"$context.status", "ms":"$context.responseLatency",
          "error":"$context.integrationErrorMessage"}

  CodeFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/code
      ReservedConcurrentExecutions: !If [LimitsApi, !Ref ApiConcurrency, !Ref AWS::NoValue]
      Policies:
        - !Ref UseCache
        - !Ref SendTexts
        - !If [HasMail, !Ref SendMail, !Ref AWS::NoValue]
        - !If [HasMessagingSecret, !Ref UseMessagingSecret, !Ref AWS::NoValue]
  CodeIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt CodeFunction.Arn
      PayloadFormatVersion: "2.0"
  CodePermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref CodeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  UserCodeRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /user/code", Target: !Sub "integrations/${CodeIntegration}"}

  LoginFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/login
      MemorySize: 1024 # Hashing a password wants CPU, which comes with memory.
      ReservedConcurrentExecutions: !If [LimitsApi, !Ref ApiConcurrency, !Ref AWS::NoValue]
      Policies: [!Ref UseDatabase, !Ref UseCache]
  LoginIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt LoginFunction.Arn
      PayloadFormatVersion: "2.0"
  LoginPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref LoginFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  UserLoginRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /user/login", Target: !Sub "integrations/${LoginIntegration}"}
  UserLogoutRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /user/logout", Target: !Sub "integrations/${LoginIntegration}"}
  UserMeRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /user/me", Target: !Sub "integrations/${LoginIntegration}"}
  UserLoginsRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /user/logins", Target: !Sub "integrations/${LoginIntegration}"}
  UserPasswordRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /user/password", Target: !Sub "integrations/${LoginIntegration}"}
  PartnerAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /partner/{proxy+}", Target: !Sub "integrations/${LoginIntegration}"}

  UserFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/user
      ReservedConcurrentExecutions: !If [LimitsApi, !Ref ApiConcurrency, !Ref AWS::NoValue]
      Policies:
        - !Ref UseDatabase
        - !Ref UseCache
        - !Ref SendOrders
        - !If [HasMail, !Ref SendMail, !Ref AWS::NoValue]
        - !If [HasMessagingSecret, !Ref UseMessagingSecret, !Ref AWS::NoValue]
  UserIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt UserFunction.Arn
      PayloadFormatVersion: "2.0"
  UserPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref UserFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  UserAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /user/{proxy+}", Target: !Sub "integrations/${UserIntegration}"}

  ShopFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/shop
      ReservedConcurrentExecutions: !If [LimitsApi, !Ref ApiConcurrency, !Ref AWS::NoValue]
      Policies: [!Ref UseDatabase, !Ref UseCache, !Ref CountOrders]
  ShopIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt ShopFunction.Arn
      PayloadFormatVersion: "2.0"
  ShopPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref ShopFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  # /shop, /shop-type, /site and /health, and unknown routes, so that they are refused in the API's own envelope.
  DefaultRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "$default", Target: !Sub "integrations/${ShopIntegration}"}

  VoucherFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/voucher
      ReservedConcurrentExecutions: !If [LimitsApi, !Ref ApiConcurrency, !Ref AWS::NoValue]
      Policies: [!Ref UseDatabase, !Ref UseCache]
  VoucherIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt VoucherFunction.Arn
      PayloadFormatVersion: "2.0"
  VoucherPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref VoucherFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  VoucherListRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      {ApiId: !Ref Api, RouteKey: "ANY /voucher/list/{shopId}", Target: !Sub "integrations/${VoucherIntegration}"}
  SalesRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /sales", Target: !Sub "integrations/${VoucherIntegration}"}
  # A release had this as /sales/{proxy+}. API Gateway may refuse /sales/{id} beside that, so this one changes first.
  SalesAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      {ApiId: !Ref Api, RouteKey: "ANY /sales/{id}/{proxy+}", Target: !Sub "integrations/${VoucherIntegration}"}
  SaleRoute:
    Type: AWS::ApiGatewayV2::Route
    DependsOn: SalesAnyRoute
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /sales/{id}", Target: !Sub "integrations/${VoucherIntegration}"}
  ShareRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /s", Target: !Sub "integrations/${VoucherIntegration}"}
  ShareAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /s/{proxy+}", Target: !Sub "integrations/${VoucherIntegration}"}

  MerchantFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/merchant
      ReservedConcurrentExecutions: !If [LimitsMerchants, !Ref MerchantConcurrency, !Ref AWS::NoValue]
      Policies:
        - !Ref UseDatabase
        - !Ref UseCache
        - !Ref SendExpiries
        - !Ref SendNotices
        - !Ref CountOrders
        - !If [HasStripe, !Ref UseStripe, !Ref AWS::NoValue]
        - Statement:
            - {Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt WebhookQueue.Arn}
  MerchantIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt MerchantFunction.Arn
      PayloadFormatVersion: "2.0"
  MerchantPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref MerchantFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  VoucherRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /voucher", Target: !Sub "integrations/${MerchantIntegration}"}
  VoucherAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      {ApiId: !Ref Api, RouteKey: "ANY /voucher/{proxy+}", Target: !Sub "integrations/${MerchantIntegration}"}
  MerchantAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      {ApiId: !Ref Api, RouteKey: "ANY /merchant/{proxy+}", Target: !Sub "integrations/${MerchantIntegration}"}

  AdminFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/admin
      ReservedConcurrentExecutions: !If [LimitsMerchants, !Ref MerchantConcurrency, !Ref AWS::NoValue]
      Policies:
        - !Ref UseDatabase
        - !Ref UseCache
        - !Ref SendExpiries
        - !Ref SendNotices
        - !Ref DeletePictures
        - !If [HasStripe, !Ref UseStripe, !Ref AWS::NoValue]
  AdminIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt AdminFunction.Arn
      PayloadFormatVersion: "2.0"
  AdminPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref AdminFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  AdminAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /admin/{proxy+}", Target: !Sub "integrations/${AdminIntegration}"}

  SeckillFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/seckill
      ReservedConcurrentExecutions: !If [LimitsPurchases, !Ref PurchaseConcurrency, !Ref AWS::NoValue]
      Policies: [!Ref UseDatabase, !Ref UseCache, !Ref SendOrders, !Ref CountOrders]
  SeckillIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt SeckillFunction.Arn
      PayloadFormatVersion: "2.0"
  SeckillPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref SeckillFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  SeckillAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /voucher-order/seckill/{proxy+}
      Target: !Sub integrations/${SeckillIntegration}

  EntryFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/entry
      ReservedConcurrentExecutions: !If [LimitsEntries, !Ref EntryConcurrency, !Ref AWS::NoValue]
      Policies:
        - !Ref UseDatabase
        - !Ref UseCache
        - !Ref SendExpiries
        - !Ref SendNotices
        - !If [HasStripe, !Ref UseStripe, !Ref AWS::NoValue]
  EntryIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt EntryFunction.Arn
      PayloadFormatVersion: "2.0"
  EntryPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref EntryFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  EntryRoute:
    Type: AWS::ApiGatewayV2::Route
    DependsOn: SalesAnyRoute
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /sales/{id}/entry", Target: !Sub "integrations/${EntryIntegration}"}

  OrderFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/order
      ReservedConcurrentExecutions: !If [LimitsApi, !Ref ApiConcurrency, !Ref AWS::NoValue]
      Policies:
        - !Ref UseDatabase
        - !Ref UseCache
        - !Ref SendOrders
        - !Ref SendExpiries
        - !Ref SendNotices
        - !Ref CountOrders
        - !If [HasStripe, !Ref UseStripe, !Ref AWS::NoValue]
  OrderIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt OrderFunction.Arn
      PayloadFormatVersion: "2.0"
  OrderPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref OrderFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  OrderRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /voucher-order", Target: !Sub "integrations/${OrderIntegration}"}
  OrderIdRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /voucher-order/{id}", Target: !Sub "integrations/${OrderIntegration}"}
  OrderCancelRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      {ApiId: !Ref Api, RouteKey: "ANY /voucher-order/{id}/cancel", Target: !Sub "integrations/${OrderIntegration}"}
  OrderAddressRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      {ApiId: !Ref Api, RouteKey: "ANY /voucher-order/{id}/address", Target: !Sub "integrations/${OrderIntegration}"}

  PaymentFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/payment
      ReservedConcurrentExecutions: !If [LimitsApi, !Ref ApiConcurrency, !Ref AWS::NoValue]
      Policies:
        - !Ref UseDatabase
        - !Ref UseCache
        - !Ref SendExpiries
        - !Ref SendNotices
        - !Ref CountOrders
        - !If [HasStripe, !Ref UseStripe, !Ref AWS::NoValue]
  PaymentIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt PaymentFunction.Arn
      PayloadFormatVersion: "2.0"
  PaymentPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref PaymentFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  OrderPayRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      {ApiId: !Ref Api, RouteKey: "ANY /voucher-order/{id}/pay", Target: !Sub "integrations/${PaymentIntegration}"}
  OrderRefundRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      {ApiId: !Ref Api, RouteKey: "ANY /voucher-order/{id}/refund", Target: !Sub "integrations/${PaymentIntegration}"}
  PaymentAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /payment/{proxy+}", Target: !Sub "integrations/${PaymentIntegration}"}
  CreditRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /credit", Target: !Sub "integrations/${PaymentIntegration}"}
  CreditAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /credit/{proxy+}", Target: !Sub "integrations/${PaymentIntegration}"}

  BlogFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/blog
      ReservedConcurrentExecutions: !If [LimitsApi, !Ref ApiConcurrency, !Ref AWS::NoValue]
      Policies: [!Ref UseDatabase, !Ref UseCache, !Ref DeletePictures]
  BlogIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt BlogFunction.Arn
      PayloadFormatVersion: "2.0"
  BlogPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref BlogFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  BlogRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /blog", Target: !Sub "integrations/${BlogIntegration}"}
  BlogAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /blog/{proxy+}", Target: !Sub "integrations/${BlogIntegration}"}
  BlogCommentsRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /blog-comments", Target: !Sub "integrations/${BlogIntegration}"}
  BlogCommentsAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      {ApiId: !Ref Api, RouteKey: "ANY /blog-comments/{proxy+}", Target: !Sub "integrations/${BlogIntegration}"}

  LikeFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/like
      ReservedConcurrentExecutions: !If [LimitsApi, !Ref ApiConcurrency, !Ref AWS::NoValue]
      Policies: [!Ref UseDatabase, !Ref UseCache]
  LikeIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt LikeFunction.Arn
      PayloadFormatVersion: "2.0"
  LikePermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref LikeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  BlogLikeAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /blog/like/{proxy+}", Target: !Sub "integrations/${LikeIntegration}"}
  BlogLikesAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /blog/likes/{proxy+}", Target: !Sub "integrations/${LikeIntegration}"}

  FollowFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/follow
      ReservedConcurrentExecutions: !If [LimitsApi, !Ref ApiConcurrency, !Ref AWS::NoValue]
      Policies: [!Ref UseDatabase, !Ref UseCache]
  FollowIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt FollowFunction.Arn
      PayloadFormatVersion: "2.0"
  FollowPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref FollowFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  FollowAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /follow/{proxy+}", Target: !Sub "integrations/${FollowIntegration}"}

  UploadFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/upload
      MemorySize: 1536 # A photo is decoded whole.
      ReservedConcurrentExecutions: !If [LimitsApi, !Ref ApiConcurrency, !Ref AWS::NoValue]
      Policies: [!Ref UseDatabase, !Ref UseCache, !Ref KeepPictures]
  UploadIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt UploadFunction.Arn
      PayloadFormatVersion: "2.0"
  UploadPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref UploadFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  UploadAnyRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref Api, RouteKey: "ANY /upload/{proxy+}", Target: !Sub "integrations/${UploadIntegration}"}

  # ---------------------------------------------------------------- Queues
  # Visibility is six times the consumer's timeout. There is no batching window, which could hold a quiet queue
  # for 20 s. Triggers are spelled out, since SAM's SQS event lets a function read every queue in the account.

  OrderQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 180
      RedrivePolicy: {deadLetterTargetArn: !GetAtt OrderDeadLetters.Arn, maxReceiveCount: 5}
  OrderDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {SqsManagedSseEnabled: true, MessageRetentionPeriod: 1209600}
  OrderWriterFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/order-writer
      Timeout: 30
      Policies:
        - !Ref UseDatabase
        - !Ref UseCache
        - !Ref SendExpiries
        - !Ref SendNotices
        - !Ref CountOrders
        - Statement:
            - Effect: Allow
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              Resource: !GetAtt OrderQueue.Arn
  OrderTrigger:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      EventSourceArn: !GetAtt OrderQueue.Arn
      FunctionName: !Ref OrderWriterFunction
      BatchSize: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: !Ref QueueConcurrency}

  ExpiryQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 180
      RedrivePolicy: {deadLetterTargetArn: !GetAtt ExpiryDeadLetters.Arn, maxReceiveCount: 5}
  ExpiryDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {SqsManagedSseEnabled: true, MessageRetentionPeriod: 1209600}
  OrderExpiryFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/order-expiry
      Timeout: 30
      # Each offer that expires sends the message for the next. Lambda would cut that chain at about 16.
      RecursiveLoop: Allow
      Policies:
        - !Ref UseDatabase
        - !Ref UseCache
        - !Ref SendExpiries
        - !Ref SendNotices
        - !Ref CountOrders
        - !If [HasStripe, !Ref UseStripe, !Ref AWS::NoValue]
        - Statement:
            - Effect: Allow
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              Resource: !GetAtt ExpiryQueue.Arn
  ExpiryTrigger:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      EventSourceArn: !GetAtt ExpiryQueue.Arn
      FunctionName: !Ref OrderExpiryFunction
      BatchSize: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: !Ref QueueConcurrency}

  NoticeQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 180
      RedrivePolicy: {deadLetterTargetArn: !GetAtt NoticeDeadLetters.Arn, maxReceiveCount: 5}
  NoticeDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {SqsManagedSseEnabled: true, MessageRetentionPeriod: 1209600}
  NotifierFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/notifier
      Timeout: 30
      Policies:
        - !Ref UseDatabase
        - !Ref UseCache
        - !Ref SendNotices
        - !Ref SendTexts
        - !If [HasMail, !Ref SendMail, !Ref AWS::NoValue]
        - !If [HasMessagingSecret, !Ref UseMessagingSecret, !Ref AWS::NoValue]
        - Statement:
            - Effect: Allow
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              Resource: !GetAtt NoticeQueue.Arn
  NoticeTrigger:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      EventSourceArn: !GetAtt NoticeQueue.Arn
      FunctionName: !Ref NotifierFunction
      BatchSize: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: !Ref QueueConcurrency}

  WebhookQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 180
      RedrivePolicy: {deadLetterTargetArn: !GetAtt WebhookDeadLetters.Arn, maxReceiveCount: 5}
  WebhookDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {SqsManagedSseEnabled: true, MessageRetentionPeriod: 1209600}
  # It reaches receivers only if the subnets have a way to the internet, such as data.yaml's Nat. It sends no message
  # itself, so Lambda sees no recursive loop.
  WebhookSenderFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/webhook-sender
      Timeout: 30
      Policies:
        - !Ref UseDatabase
        - Statement:
            - Effect: Allow
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              Resource: !GetAtt WebhookQueue.Arn
  WebhookTrigger:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      EventSourceArn: !GetAtt WebhookQueue.Arn
      FunctionName: !Ref WebhookSenderFunction
      BatchSize: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: !Ref QueueConcurrency}

  # ---------------------------------------------------------------- The sweeper, and the operator's command

  SweeperFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/sweeper
      Timeout: 55
      Policies:
        - !Ref UseDatabase
        - !Ref UseCache
        - !Ref SendOrders
        - !Ref SendExpiries
        - !Ref SendNotices
        - !Ref CountOrders
        - !Ref DeletePictures
        - !If [HasStripe, !Ref UseStripe, !Ref AWS::NoValue]
        - Statement:
            - {Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt WebhookQueue.Arn}
            - {Effect: Allow, Action: [sqs:ReceiveMessage, sqs:DeleteMessage], Resource: !GetAtt OrderDeadLetters.Arn}
            # To find the uploads of a closed account.
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt PictureBucket.Arn
              Condition: {StringLike: {"s3:prefix": imgs/blogs/*}}
      # The next sweep is the retry.
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}
      Events:
        EveryMinute:
          Type: ScheduleV2
          Properties: {Name: !Sub "${AWS::StackName}-sweep", ScheduleExpression: rate(1 minute)}

  # `stampede` itself, for `make remote`. It has no trigger.
  OperatorFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migration
    Properties:
      CodeUri: ../../target/lambda/operator
      MemorySize: 2048
      Timeout: 900
      EphemeralStorage: {Size: 10240}
      Environment: {Variables: {SERVICE_TIMEOUT_MS: "20000"}} # No buyer is waiting.
      Policies:
        - !Ref UseDatabase
        - !Ref UseCache
        - !Ref SendOrders
        - !Ref SendExpiries
        - !Ref SendNotices
        - !Ref KeepPictures
        - !If [HasStripe, !Ref UseStripe, !Ref AWS::NoValue]
        - !If [HasMessagingSecret, !Ref UseMessagingSecret, !Ref AWS::NoValue]
        - Statement:
            - Effect: Allow
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              Resource:
                - !GetAtt OrderDeadLetters.Arn
                - !GetAtt ExpiryDeadLetters.Arn
                - !GetAtt NoticeDeadLetters.Arn
                - !GetAtt WebhookDeadLetters.Arn
            - {Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt WebhookQueue.Arn}
            - Effect: Allow
              Action: sqs:GetQueueAttributes
              Resource:
                - !GetAtt OrderQueue.Arn
                - !GetAtt ExpiryQueue.Arn
                - !GetAtt NoticeQueue.Arn
                - !GetAtt WebhookQueue.Arn
            - {Effect: Allow, Action: s3:GetObject, Resource: !Sub "${PictureBucket.Arn}/operator/*"}
            # The rest is for `stampede doctor`.
            - Effect: Allow
              Action:
                - ses:GetAccount
                - ses:GetEmailIdentity
                - sns:GetSMSAttributes
                - sns:GetSMSSandboxAccountStatus
                # SNS asks End User Messaging for those two, in the caller's name.
                - sms-voice:DescribeAccountAttributes
                - sms-voice:DescribeSpendLimits
              Resource: "*"

  # ---------------------------------------------------------------- Keeping idle functions active
  # Lambda makes a function in a VPC inactive after 14 days without a call, and then fails the next call. Weeks may
  # pass between two sales, so each function that has no schedule of its own gets an empty event every day.

  KeepActiveRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: scheduler.amazonaws.com}}]
      Policies:
        - PolicyName: Invoke
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: lambda:InvokeFunction
                Resource:
                  - !GetAtt CodeFunction.Arn
                  - !GetAtt LoginFunction.Arn
                  - !GetAtt UserFunction.Arn
                  - !GetAtt ShopFunction.Arn
                  - !GetAtt VoucherFunction.Arn
                  - !GetAtt MerchantFunction.Arn
                  - !GetAtt AdminFunction.Arn
                  - !GetAtt SeckillFunction.Arn
                  - !GetAtt EntryFunction.Arn
                  - !GetAtt OrderFunction.Arn
                  - !GetAtt PaymentFunction.Arn
                  - !GetAtt BlogFunction.Arn
                  - !GetAtt LikeFunction.Arn
                  - !GetAtt FollowFunction.Arn
                  - !GetAtt UploadFunction.Arn
                  - !GetAtt OrderWriterFunction.Arn
                  - !GetAtt OrderExpiryFunction.Arn
                  - !GetAtt NotifierFunction.Arn
                  - !GetAtt WebhookSenderFunction.Arn
                  - !GetAtt OperatorFunction.Arn
  KeepCodeActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt CodeFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepLoginActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt LoginFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepUserActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt UserFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepShopActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt ShopFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepVoucherActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt VoucherFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepMerchantActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt MerchantFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepAdminActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt AdminFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepSeckillActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt SeckillFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepEntryActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt EntryFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepOrderActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt OrderFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepPaymentActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt PaymentFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepBlogActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt BlogFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepLikeActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt LikeFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepFollowActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt FollowFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepUploadActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt UploadFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Http, Json]
  KeepOrderWriterActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt OrderWriterFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Queue, Json]
  KeepOrderExpiryActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt OrderExpiryFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Queue, Json]
  KeepNotifierActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt NotifierFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Queue, Json]
  KeepWebhookSenderActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt WebhookSenderFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Queue, Json]
  KeepOperatorActive:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: rate(1 day)
      FlexibleTimeWindow: {Mode: FLEXIBLE, MaximumWindowInMinutes: 60}
      Target:
        Arn: !GetAtt OperatorFunction.Arn
        RoleArn: !GetAtt KeepActiveRole.Arn
        Input: !FindInMap [EmptyEvents, Operator, Json]

  # ---------------------------------------------------------------- The site

  SiteBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
  SiteBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref SiteBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: cloudfront.amazonaws.com}
            Action: s3:GetObject
            Resource: !Sub ${SiteBucket.Arn}/*
            Condition:
              StringEquals:
                AWS:SourceArn: !Sub arn:${AWS::Partition}:cloudfront::${AWS::AccountId}:distribution/${Distribution}
          - Effect: Deny
            Principal: {AWS: "*"}
            Action: s3:*
            Resource: [!GetAtt SiteBucket.Arn, !Sub "${SiteBucket.Arn}/*"]
            Condition: {Bool: {"aws:SecureTransport": "false"}}

  PictureBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      LifecycleConfiguration:
        Rules:
          # Files on their way to the operator function, should `make remote` fail to delete them.
          - {Prefix: operator/, ExpirationInDays: 1, Status: Enabled}
  PictureBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref PictureBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: cloudfront.amazonaws.com}
            Action: s3:GetObject
            Resource: !Sub ${PictureBucket.Arn}/imgs/*
            Condition:
              StringEquals:
                AWS:SourceArn: !Sub arn:${AWS::Partition}:cloudfront::${AWS::AccountId}:distribution/${Distribution}
          - Effect: Deny
            Principal: {AWS: "*"}
            Action: s3:*
            Resource: [!GetAtt PictureBucket.Arn, !Sub "${PictureBucket.Arn}/*"]
            Condition: {Bool: {"aws:SecureTransport": "false"}}

  # CloudFront sends it with each request, and only then does the API believe its word on the viewer's address.
  OriginSecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}
  BucketAccess:
    Type: AWS::CloudFront::OriginAccessControl
    Properties:
      OriginAccessControlConfig:
        Name: !Sub ${AWS::StackName}-${AWS::Region}
        OriginAccessControlOriginType: s3
        SigningBehavior: always
        SigningProtocol: sigv4

  # Not a custom error page, which would also replace the API's own 403 and 404.
  SitePaths:
    Type: AWS::CloudFront::Function
    Properties:
      Name: !Sub ${AWS::StackName}-${AWS::Region}-site
      AutoPublish: true
      FunctionConfig: {Runtime: cloudfront-js-2.0, Comment: A path with no extension is a route of the app}
      FunctionCode: |
        function handler(event) {
          if (!/\.[^/]+$/.test(event.request.uri)) event.request.uri = "/index.html";
          return event.request;
        }
  ApiPaths:
    Type: AWS::CloudFront::Function
    Properties:
      Name: !Sub ${AWS::StackName}-${AWS::Region}-api
      AutoPublish: true
      FunctionConfig: {Runtime: cloudfront-js-2.0, Comment: Drops /api and a trailing slash}
      FunctionCode: |
        function handler(event) {
          event.request.uri = event.request.uri.replace(/^\/api\//, "/").replace(/\/$/, "") || "/";
          return event.request;
        }

  # For the paths whose replies are the same for everybody. Each reply's Cache-Control says how long it is kept.
  ApiCaching:
    Type: AWS::CloudFront::CachePolicy
    Properties:
      CachePolicyConfig:
        Name: !Sub ${AWS::StackName}-${AWS::Region}-api
        MinTTL: 1 # With 0, a crowd may not be made to wait for one request, and a refusal would let all of it through.
        DefaultTTL: 1
        MaxTTL: 86400
        ParametersInCacheKeyAndForwardedToOrigin:
          EnableAcceptEncodingBrotli: true
          EnableAcceptEncodingGzip: true
          CookiesConfig: {CookieBehavior: none}
          HeadersConfig: {HeaderBehavior: whitelist, Headers: [Accept-Language, Origin]}
          QueryStringsConfig: {QueryStringBehavior: all}
  # People's own browsers open these links, with any list of languages and whatever a chat app has added to the query.
  ShareCaching:
    Type: AWS::CloudFront::CachePolicy
    Properties:
      CachePolicyConfig:
        Name: !Sub ${AWS::StackName}-${AWS::Region}-share
        MinTTL: 1
        DefaultTTL: 1
        MaxTTL: 86400
        ParametersInCacheKeyAndForwardedToOrigin:
          EnableAcceptEncodingBrotli: true
          EnableAcceptEncodingGzip: true
          CookiesConfig: {CookieBehavior: none}
          HeadersConfig: {HeaderBehavior: whitelist, Headers: [Origin]}
          QueryStringsConfig: {QueryStringBehavior: whitelist, QueryStrings: [current, lang]}
  # No token and no cookie, so nothing personal can get into the cache. CloudFront also lets a crowd wait for one
  # request to the API only if it forwards no cookie.
  PublicRequests:
    Type: AWS::CloudFront::OriginRequestPolicy
    Properties:
      OriginRequestPolicyConfig:
        Name: !Sub ${AWS::StackName}-${AWS::Region}-public
        CookiesConfig: {CookieBehavior: none}
        HeadersConfig: {HeaderBehavior: whitelist, Headers: [CloudFront-Viewer-Address]}
        QueryStringsConfig: {QueryStringBehavior: none} # Those of the cache key are sent all the same.
  SecurityHeaders:
    Type: AWS::CloudFront::ResponseHeadersPolicy
    Properties:
      ResponseHeadersPolicyConfig:
        Name: !Sub ${AWS::StackName}-${AWS::Region}
        SecurityHeadersConfig:
          ContentSecurityPolicy:
            # LOGO_URL may be on another site.
            ContentSecurityPolicy: >-
              default-src 'self'; img-src 'self' data: blob: https:; style-src 'self' 'unsafe-inline';
              object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'
            Override: false # A share page may bring its own.
          ContentTypeOptions: {Override: true}
          FrameOptions: {FrameOption: DENY, Override: true}
          ReferrerPolicy: {ReferrerPolicy: strict-origin-when-cross-origin, Override: true}
          StrictTransportSecurity: {AccessControlMaxAgeSec: 31536000, Override: true}

  Distribution:
    Type: AWS::CloudFront::Distribution
    Metadata:
      # The linter tries CertificateArn's empty default here, which the rule above forbids.
      cfn-lint: {config: {ignore_checks: [W1030]}}
    Properties:
      DistributionConfig:
        Enabled: true
        HttpVersion: http2and3
        IPV6Enabled: true
        Aliases: !If [HasDomain, [!Ref DomainName], !Ref AWS::NoValue]
        ViewerCertificate: !If
          - HasDomain
          - {AcmCertificateArn: !Ref CertificateArn, SslSupportMethod: sni-only, MinimumProtocolVersion: TLSv1.2_2021}
          - !Ref AWS::NoValue
        WebACLId: !If [HasWebAcl, !Ref WebAclArn, !Ref AWS::NoValue]
        Origins:
          - Id: site
            DomainName: !GetAtt SiteBucket.RegionalDomainName
            OriginAccessControlId: !GetAtt BucketAccess.Id
            S3OriginConfig: {OriginAccessIdentity: ""}
          - Id: api
            DomainName: !Sub ${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
            CustomOriginConfig: {OriginProtocolPolicy: https-only, OriginSSLProtocols: [TLSv1.2]}
            OriginCustomHeaders:
              - HeaderName: X-Origin-Secret
                HeaderValue: !Sub "{{resolve:secretsmanager:${OriginSecret}:SecretString:::}}"
          - Id: pictures
            DomainName: !GetAtt PictureBucket.RegionalDomainName
            OriginAccessControlId: !GetAtt BucketAccess.Id
            S3OriginConfig: {OriginAccessIdentity: ""}
        DefaultCacheBehavior:
          TargetOriginId: site
          ViewerProtocolPolicy: redirect-to-https
          Compress: true
          CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6 # CachingOptimized
          ResponseHeadersPolicyId: !Ref SecurityHeaders
          FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt SitePaths.FunctionARN}]
        # The first that matches is used, and `*` also matches slashes.
        CacheBehaviors:
          - PathPattern: /api/sales/*/draw*
            TargetOriginId: api
            ViewerProtocolPolicy: redirect-to-https
            AllowedMethods: [GET, HEAD, OPTIONS]
            Compress: true
            CachePolicyId: !Ref ApiCaching
            OriginRequestPolicyId: !Ref PublicRequests
            ResponseHeadersPolicyId: !Ref SecurityHeaders
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt ApiPaths.FunctionARN}]
          - PathPattern: /api/sales/*/* # Personal, such as a reminder.
            TargetOriginId: api
            ViewerProtocolPolicy: https-only
            AllowedMethods: [GET, HEAD, OPTIONS, PUT, PATCH, POST, DELETE]
            Compress: true
            CachePolicyId: 4135ea2d-6df8-44a3-9df3-4b5a84be39ad # CachingDisabled
            OriginRequestPolicyId: b689b0a8-53d0-40ab-baf2-68738e2966ac # AllViewerExceptHostHeader
            ResponseHeadersPolicyId: !Ref SecurityHeaders
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt ApiPaths.FunctionARN}]
          - PathPattern: /api/sales
            TargetOriginId: api
            ViewerProtocolPolicy: redirect-to-https
            AllowedMethods: [GET, HEAD, OPTIONS]
            Compress: true
            CachePolicyId: !Ref ApiCaching
            OriginRequestPolicyId: !Ref PublicRequests
            ResponseHeadersPolicyId: !Ref SecurityHeaders
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt ApiPaths.FunctionARN}]
          - PathPattern: /api/sales/*
            TargetOriginId: api
            ViewerProtocolPolicy: redirect-to-https
            AllowedMethods: [GET, HEAD, OPTIONS]
            Compress: true
            CachePolicyId: !Ref ApiCaching
            OriginRequestPolicyId: !Ref PublicRequests
            ResponseHeadersPolicyId: !Ref SecurityHeaders
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt ApiPaths.FunctionARN}]
          - PathPattern: /api/voucher/list/*
            TargetOriginId: api
            ViewerProtocolPolicy: redirect-to-https
            AllowedMethods: [GET, HEAD, OPTIONS]
            Compress: true
            CachePolicyId: !Ref ApiCaching
            OriginRequestPolicyId: !Ref PublicRequests
            ResponseHeadersPolicyId: !Ref SecurityHeaders
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt ApiPaths.FunctionARN}]
          - PathPattern: /api/shop-type/list
            TargetOriginId: api
            ViewerProtocolPolicy: redirect-to-https
            AllowedMethods: [GET, HEAD, OPTIONS]
            Compress: true
            CachePolicyId: !Ref ApiCaching
            OriginRequestPolicyId: !Ref PublicRequests
            ResponseHeadersPolicyId: !Ref SecurityHeaders
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt ApiPaths.FunctionARN}]
          - PathPattern: /api/shop/of/*
            TargetOriginId: api
            ViewerProtocolPolicy: redirect-to-https
            AllowedMethods: [GET, HEAD, OPTIONS]
            Compress: true
            CachePolicyId: !Ref ApiCaching
            OriginRequestPolicyId: !Ref PublicRequests
            ResponseHeadersPolicyId: !Ref SecurityHeaders
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt ApiPaths.FunctionARN}]
          - PathPattern: /api/payment/methods
            TargetOriginId: api
            ViewerProtocolPolicy: redirect-to-https
            AllowedMethods: [GET, HEAD, OPTIONS]
            Compress: true
            CachePolicyId: !Ref ApiCaching
            OriginRequestPolicyId: !Ref PublicRequests
            ResponseHeadersPolicyId: !Ref SecurityHeaders
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt ApiPaths.FunctionARN}]
          - PathPattern: /api/site
            TargetOriginId: api
            ViewerProtocolPolicy: redirect-to-https
            AllowedMethods: [GET, HEAD, OPTIONS]
            Compress: true
            CachePolicyId: !Ref ApiCaching
            OriginRequestPolicyId: !Ref PublicRequests
            ResponseHeadersPolicyId: !Ref SecurityHeaders
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt ApiPaths.FunctionARN}]
          - PathPattern: /s
            TargetOriginId: api
            ViewerProtocolPolicy: redirect-to-https
            AllowedMethods: [GET, HEAD, OPTIONS]
            Compress: true
            CachePolicyId: !Ref ShareCaching
            OriginRequestPolicyId: !Ref PublicRequests
            ResponseHeadersPolicyId: !Ref SecurityHeaders
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt ApiPaths.FunctionARN}]
          - PathPattern: /s/*
            TargetOriginId: api
            ViewerProtocolPolicy: redirect-to-https
            AllowedMethods: [GET, HEAD, OPTIONS]
            Compress: true
            CachePolicyId: !Ref ShareCaching
            OriginRequestPolicyId: !Ref PublicRequests
            ResponseHeadersPolicyId: !Ref SecurityHeaders
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt ApiPaths.FunctionARN}]
          - PathPattern: /api/*
            TargetOriginId: api
            ViewerProtocolPolicy: https-only
            AllowedMethods: [GET, HEAD, OPTIONS, PUT, PATCH, POST, DELETE]
            Compress: true
            CachePolicyId: 4135ea2d-6df8-44a3-9df3-4b5a84be39ad # CachingDisabled
            OriginRequestPolicyId: b689b0a8-53d0-40ab-baf2-68738e2966ac # AllViewerExceptHostHeader
            ResponseHeadersPolicyId: !Ref SecurityHeaders
            FunctionAssociations: [{EventType: viewer-request, FunctionARN: !GetAtt ApiPaths.FunctionARN}]
          - PathPattern: /imgs/*
            TargetOriginId: pictures
            ViewerProtocolPolicy: redirect-to-https
            Compress: true
            CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6 # CachingOptimized
            ResponseHeadersPolicyId: !Ref SecurityHeaders
        # By default CloudFront would repeat one caller's error to everybody for ten seconds.
        CustomErrorResponses:
          - {ErrorCode: 403, ErrorCachingMinTTL: 0}
          - {ErrorCode: 404, ErrorCachingMinTTL: 0}
          - {ErrorCode: 500, ErrorCachingMinTTL: 0}
          - {ErrorCode: 502, ErrorCachingMinTTL: 0}
          - {ErrorCode: 503, ErrorCachingMinTTL: 0}
          - {ErrorCode: 504, ErrorCachingMinTTL: 0}

  # ---------------------------------------------------------------- Logs, alarms and the dashboard

  FunctionLogs:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties: {RetentionInDays: 30}
  ApiLogs:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties: {RetentionInDays: 30}

  AlarmTopic:
    Type: AWS::SNS::Topic
  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref AlarmTopic, Protocol: email, Endpoint: !Ref AlarmEmail}

  OrderDeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Messages of the order queue failed five times. See docs/runbook.md.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt OrderDeadLetters.QueueName}]
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  ExpiryDeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Messages of the expiry queue failed five times. See docs/runbook.md.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt ExpiryDeadLetters.QueueName}]
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  NoticeDeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Messages of the notice queue failed five times. See docs/runbook.md.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt NoticeDeadLetters.QueueName}]
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  WebhookDeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Messages of the webhook queue failed five times. See docs/runbook.md.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt WebhookDeadLetters.QueueName}]
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  OrderQueueAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The order queue is behind. See docs/runbook.md.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt OrderQueue.QueueName}]
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 60
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  ExpiryQueueAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The expiry queue is behind. See docs/runbook.md.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt ExpiryQueue.QueueName}]
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1200 # Above the longest delay of a message.
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  NoticeQueueAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The notice queue is behind. See docs/runbook.md.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt NoticeQueue.QueueName}]
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 600
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  WebhookQueueAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The webhook queue is behind. See docs/runbook.md.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt WebhookQueue.QueueName}]
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 600
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  OutboxAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Won orders are not reaching MySQL, or the sweeper has stopped. See docs/runbook.md.
      Namespace: !Sub Stampede/${AWS::StackName}
      MetricName: OutboxAge
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 5
      ComparisonOperator: GreaterThanThreshold
      Threshold: 120
      TreatMissingData: breaching
      AlarmActions: [!Ref AlarmTopic]
  RejectedOrdersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Redis sold a unit twice, and MySQL turned the second order away. See docs/runbook.md.
      Namespace: !Sub Stampede/${AWS::StackName}
      MetricName: RejectedOrders
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  ApiErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The API is answering 5xx. See docs/runbook.md.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref Api}]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 5
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  ThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Lambda is refusing invocations somewhere in this account and region. See docs/runbook.md.
      Namespace: AWS/Lambda
      MetricName: Throttles
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  OrderWriterErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The order-writer function is failing. See docs/runbook.md.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref OrderWriterFunction}]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  OrderExpiryErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The order-expiry function is failing. See docs/runbook.md.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref OrderExpiryFunction}]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  NotifierErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The notifier function is failing. See docs/runbook.md.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref NotifierFunction}]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  WebhookSenderErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The webhook-sender function is failing. See docs/runbook.md.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref WebhookSenderFunction}]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  SweeperErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The sweeper function is failing. See docs/runbook.md.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref SweeperFunction}]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  RefundsRefusedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Stripe refused a refund, and a buyer is owed money. See docs/runbook.md.
      Namespace: !Sub Stampede/${AWS::StackName}
      MetricName: RefundsRefused
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  RedisMemoryAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Redis is nearly full. See docs/runbook.md.
      Namespace: !Sub Stampede/${AWS::StackName}
      MetricName: RedisMemory
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 5
      ComparisonOperator: GreaterThanThreshold
      Threshold: 80
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  RedisEvictionsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Redis is full, and is dropping keys. See docs/runbook.md.
      Namespace: !Sub Stampede/${AWS::StackName}
      MetricName: RedisEvictions
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  SmsFailuresAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The provider is not taking SMS. See docs/runbook.md.
      Namespace: !Sub Stampede/${AWS::StackName}
      MetricName: SmsFailures
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 2
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  SmsBudgetExceededAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The SMS of the day are used up. See docs/runbook.md.
      Namespace: !Sub Stampede/${AWS::StackName}
      MetricName: SmsBudgetExceeded
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  SmsNoticesDroppedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Notices by SMS were given up. See docs/runbook.md.
      Namespace: !Sub Stampede/${AWS::StackName}
      MetricName: SmsNoticesDropped
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 2
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  # Past its spending limit SNS still accepts an SMS, so only its own metrics show the loss.
  SmsUndeliveredAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: SNS took SMS from this account and did not deliver them. See docs/runbook.md.
      Namespace: AWS/SNS
      MetricName: NumberOfNotificationsFailed
      Dimensions: [{Name: PhoneNumber, Value: PhoneNumberDirect}]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 2
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
  SmsSpendAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasSmsSpendAlarm
    Properties:
      AlarmDescription: The SMS of the month have cost more than planned. See docs/runbook.md.
      Namespace: AWS/SNS
      MetricName: SMSMonthToDateSpentUSD
      Statistic: Maximum
      Period: 900
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: !Ref SmsSpendAlarmDollars
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Orders", "region": "${AWS::Region}", "period": 60, "stat": "Sum", "metrics": [
              ["Stampede/${AWS::StackName}", "Wins"],
              ["Stampede/${AWS::StackName}", "RejectedOrders"],
              ["Stampede/${AWS::StackName}", "DriftRepairs"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Seconds behind", "region": "${AWS::Region}", "period": 60, "stat": "Maximum", "metrics": [
              ["Stampede/${AWS::StackName}", "OutboxAge"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${OrderQueue.QueueName}"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${NoticeQueue.QueueName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Dead letters", "region": "${AWS::Region}", "period": 60, "stat": "Maximum", "metrics": [
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${OrderDeadLetters.QueueName}"],
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${ExpiryDeadLetters.QueueName}"],
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${NoticeDeadLetters.QueueName}"],
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${WebhookDeadLetters.QueueName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Requests", "region": "${AWS::Region}", "period": 60, "stat": "Sum", "metrics": [
              ["AWS/ApiGateway", "Count", "ApiId", "${Api}"],
              ["AWS/ApiGateway", "4xx", "ApiId", "${Api}"],
              ["AWS/ApiGateway", "5xx", "ApiId", "${Api}"],
              ["Stampede/${AWS::StackName}", "ServerErrors"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Milliseconds, p99", "region": "${AWS::Region}", "period": 60, "stat": "p99", "metrics": [
              ["AWS/ApiGateway", "Latency", "ApiId", "${Api}"],
              ["AWS/Lambda", "Duration", "FunctionName", "${SeckillFunction}"],
              ["AWS/Lambda", "Duration", "FunctionName", "${OrderWriterFunction}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Instances at work", "region": "${AWS::Region}", "period": 60, "stat": "Maximum", "metrics": [
              ["AWS/Lambda", "ConcurrentExecutions"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${SeckillFunction}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Redis, percent full", "region": "${AWS::Region}", "period": 60, "stat": "Maximum", "metrics": [
              ["Stampede/${AWS::StackName}", "RedisMemory"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Failures", "region": "${AWS::Region}", "period": 60, "stat": "Sum", "metrics": [
              ["Stampede/${AWS::StackName}", "RedisEvictions"],
              ["Stampede/${AWS::StackName}", "RefundsRefused"],
              ["Stampede/${AWS::StackName}", "SmsFailures"],
              ["Stampede/${AWS::StackName}", "SmsNoticesDropped"],
              ["Stampede/${AWS::StackName}", "SmsBudgetExceeded"]]}}
        ]}

Outputs:
  SiteUrl:
    Value: !If [HasDomain, !Sub "https://${DomainName}", !Sub "https://${Distribution.DomainName}"]
  CloudFrontDomain:
    Value: !GetAtt Distribution.DomainName
  ApiUrl:
    Value: !GetAtt Api.ApiEndpoint
  SiteBucketName:
    Value: !Ref SiteBucket
  PictureBucketName:
    Value: !Ref PictureBucket
  OperatorFunctionName:
    Value: !Ref OperatorFunction
  LogGroupName:
    Value: !Ref FunctionLogs
  AlarmTopicArn:
    Value: !Ref AlarmTopic
