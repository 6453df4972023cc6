AWSTemplateFormatVersion: "2010-09-09"
Description: Stampede's network, MySQL and Valkey. Each output is the parameter of the same name in app.yaml.

Parameters:
  Size:
    Type: String
    Default: trial
    AllowedValues: [trial, production]
    Description: trial is one small node of each; production has a standby in a second zone. Choose once.
  Nat:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Gives the functions a way to the internet, which Stripe, webhooks and a draw's beacon need.
  MailEndpoint:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: A way to SES without NAT. It is an option since not every region has SES.
  BackupDays:
    Type: Number
    Default: 0
    MinValue: 0
    MaxValue: 35
    Description: How long MySQL's backups are kept. 0 means 7 in a trial and 14 in production. The Free plan allows 1.
  CacheDurability:
    Type: String
    Default: disabled
    AllowedValues: [disabled, async, sync]
    Description: With sync, a failover of Valkey loses no acknowledged write. Production only.
  CacheShards:
    Type: Number
    Default: 2
    MinValue: 2
    Description: Buyers are spread over the shards; one sale lives on one. Production only.

Rules:
  DurabilityNeedsProduction:
    RuleCondition: !Equals [!Ref Size, trial]
    Assertions:
      - Assert: !Equals [!Ref CacheDurability, disabled]
        AssertDescription: CacheDurability needs Size=production.

Conditions:
  IsProduction: !Equals [!Ref Size, production]
  HasBackupDays: !Not [!Equals [!Ref BackupDays, "0"]]
  IsDurable: !Not [!Equals [!Ref CacheDurability, disabled]]
  HasNat: !Equals [!Ref Nat, "true"]
  HasNoNat: !Not [!Condition HasNat]
  HasMailEndpoint: !Equals [!Ref MailEndpoint, "true"]
  HasSecondNat: !And [!Condition HasNat, !Condition IsProduction]

Resources:
  # ---------------------------------------------------------------- Network

  Vpc:
    Type: AWS::EC2::VPC
    Properties: {CidrBlock: 10.0.0.0/16, EnableDnsHostnames: true, EnableDnsSupport: true}

  SubnetA:
    Type: AWS::EC2::Subnet
    Properties: {VpcId: !Ref Vpc, CidrBlock: 10.0.0.0/20, AvailabilityZone: !Select [0, !GetAZs ""]}
  SubnetB:
    Type: AWS::EC2::Subnet
    Properties: {VpcId: !Ref Vpc, CidrBlock: 10.0.16.0/20, AvailabilityZone: !Select [1, !GetAZs ""]}
  RoutesA:
    Type: AWS::EC2::RouteTable
    Properties: {VpcId: !Ref Vpc}
  RoutesB:
    Type: AWS::EC2::RouteTable
    Properties: {VpcId: !Ref Vpc}
  SubnetARoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref SubnetA, RouteTableId: !Ref RoutesA}
  SubnetBRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref SubnetB, RouteTableId: !Ref RoutesB}

  FunctionGroup:
    Type: AWS::EC2::SecurityGroup
    Properties: {VpcId: !Ref Vpc, GroupDescription: The functions. Nothing connects to them.}
  ServiceGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      VpcId: !Ref Vpc
      GroupDescription: MySQL, Valkey and the endpoints. Only the functions connect to them.
      SecurityGroupIngress:
        - {SourceSecurityGroupId: !Ref FunctionGroup, IpProtocol: tcp, FromPort: 443, ToPort: 443}
        - {SourceSecurityGroupId: !Ref FunctionGroup, IpProtocol: tcp, FromPort: 3306, ToPort: 3306}
        - {SourceSecurityGroupId: !Ref FunctionGroup, IpProtocol: tcp, FromPort: 6379, ToPort: 6379}

  # ---------------------------------------------------------------- Endpoints
  # An interface endpoint is billed for each zone, so a trial has them in one.

  # For pictures, and for the migration's answer to CloudFormation.
  S3Endpoint:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      VpcId: !Ref Vpc
      ServiceName: !Sub com.amazonaws.${AWS::Region}.s3
      VpcEndpointType: Gateway
      RouteTableIds: [!Ref RoutesA, !Ref RoutesB]
  SqsEndpoint:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      VpcId: !Ref Vpc
      ServiceName: !Sub com.amazonaws.${AWS::Region}.sqs
      VpcEndpointType: Interface
      PrivateDnsEnabled: true
      SecurityGroupIds: [!Ref ServiceGroup]
      SubnetIds: !If [IsProduction, [!Ref SubnetA, !Ref SubnetB], [!Ref SubnetA]]
  SecretsEndpoint:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      VpcId: !Ref Vpc
      ServiceName: !Sub com.amazonaws.${AWS::Region}.secretsmanager
      VpcEndpointType: Interface
      PrivateDnsEnabled: true
      SecurityGroupIds: [!Ref ServiceGroup]
      SubnetIds: !If [IsProduction, [!Ref SubnetA, !Ref SubnetB], [!Ref SubnetA]]
  # With NAT, texts go through that.
  SnsEndpoint:
    Type: AWS::EC2::VPCEndpoint
    Condition: HasNoNat
    Properties:
      VpcId: !Ref Vpc
      ServiceName: !Sub com.amazonaws.${AWS::Region}.sns
      VpcEndpointType: Interface
      PrivateDnsEnabled: true
      SecurityGroupIds: [!Ref ServiceGroup]
      SubnetIds: !If [IsProduction, [!Ref SubnetA, !Ref SubnetB], [!Ref SubnetA]]
  SesEndpoint:
    Type: AWS::EC2::VPCEndpoint
    Condition: HasMailEndpoint
    Properties:
      VpcId: !Ref Vpc
      ServiceName: !Sub com.amazonaws.${AWS::Region}.email
      VpcEndpointType: Interface
      PrivateDnsEnabled: true
      SecurityGroupIds: [!Ref ServiceGroup]
      SubnetIds: !If [IsProduction, [!Ref SubnetA, !Ref SubnetB], [!Ref SubnetA]]

  # ---------------------------------------------------------------- NAT: one gateway, or one a zone in production

  InternetGateway:
    Type: AWS::EC2::InternetGateway
    Condition: HasNat
  InternetAttachment:
    Type: AWS::EC2::VPCGatewayAttachment
    Condition: HasNat
    Properties: {VpcId: !Ref Vpc, InternetGatewayId: !Ref InternetGateway}
  PublicRoutes:
    Type: AWS::EC2::RouteTable
    Condition: HasNat
    Properties: {VpcId: !Ref Vpc}
  PublicWayOut:
    Type: AWS::EC2::Route
    Condition: HasNat
    DependsOn: InternetAttachment
    Properties: {RouteTableId: !Ref PublicRoutes, DestinationCidrBlock: 0.0.0.0/0, GatewayId: !Ref InternetGateway}

  PublicSubnetA:
    Type: AWS::EC2::Subnet
    Condition: HasNat
    Properties: {VpcId: !Ref Vpc, CidrBlock: 10.0.32.0/24, AvailabilityZone: !Select [0, !GetAZs ""]}
  PublicSubnetARoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Condition: HasNat
    Properties: {SubnetId: !Ref PublicSubnetA, RouteTableId: !Ref PublicRoutes}
  NatAddressA:
    Type: AWS::EC2::EIP
    Condition: HasNat
    DependsOn: InternetAttachment
  NatA:
    Type: AWS::EC2::NatGateway
    Condition: HasNat
    Properties: {SubnetId: !Ref PublicSubnetA, AllocationId: !GetAtt NatAddressA.AllocationId}
  WayOutA:
    Type: AWS::EC2::Route
    Condition: HasNat
    Properties: {RouteTableId: !Ref RoutesA, DestinationCidrBlock: 0.0.0.0/0, NatGatewayId: !Ref NatA}

  PublicSubnetB:
    Type: AWS::EC2::Subnet
    Condition: HasSecondNat
    Properties: {VpcId: !Ref Vpc, CidrBlock: 10.0.33.0/24, AvailabilityZone: !Select [1, !GetAZs ""]}
  PublicSubnetBRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Condition: HasSecondNat
    Properties: {SubnetId: !Ref PublicSubnetB, RouteTableId: !Ref PublicRoutes}
  NatAddressB:
    Type: AWS::EC2::EIP
    Condition: HasSecondNat
    DependsOn: InternetAttachment
  NatB:
    Type: AWS::EC2::NatGateway
    Condition: HasSecondNat
    Properties: {SubnetId: !Ref PublicSubnetB, AllocationId: !GetAtt NatAddressB.AllocationId}
  WayOutB:
    Type: AWS::EC2::Route
    Condition: HasNat
    Properties:
      RouteTableId: !Ref RoutesB
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId: !If [HasSecondNat, !Ref NatB, !Ref NatA]

  # ---------------------------------------------------------------- MySQL

  DatabaseSubnets:
    Type: AWS::RDS::DBSubnetGroup
    Properties: {DBSubnetGroupDescription: Private subnets, SubnetIds: [!Ref SubnetA, !Ref SubnetB]}
  DatabaseParameters:
    Type: AWS::RDS::DBParameterGroup
    Properties:
      Description: TLS only
      Family: mysql8.4
      Parameters:
        require_secure_transport: "1"
        # The default of 16,382 is for all connections together, and each caches up to 100 statements.
        max_prepared_stmt_count: "200000"
  Database:
    Type: AWS::RDS::DBInstance
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Metadata:
      # RDS takes a major version and picks the minor one. The cfn-lint that comes with SAM does not know that yet.
      cfn-lint: {config: {ignore_checks: [E3691]}}
    Properties:
      Engine: mysql
      EngineVersion: "8.4"
      DBInstanceClass: !If [IsProduction, db.r7g.large, db.t4g.micro]
      MultiAZ: !If [IsProduction, true, false]
      BackupRetentionPeriod: !If [HasBackupDays, !Ref BackupDays, !If [IsProduction, 14, 7]]
      StorageType: gp3
      AllocatedStorage: !If [IsProduction, "100", "20"]
      MaxAllocatedStorage: 1000
      StorageEncrypted: true
      DeletionProtection: true
      CopyTagsToSnapshot: true
      PubliclyAccessible: false
      DBName: stampede
      MasterUsername: stampede
      # RDS keeps the password in Secrets Manager, and rotates it every seven days.
      ManageMasterUserPassword: true
      DBParameterGroupName: !Ref DatabaseParameters
      DBSubnetGroupName: !Ref DatabaseSubnets
      VPCSecurityGroups: [!GetAtt ServiceGroup.GroupId]

  # ---------------------------------------------------------------- Valkey
  # Its default eviction, volatile-lru, spares a running sale, whose keys have no TTL.

  CacheSecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: Valkey's AUTH token
      GenerateSecretString:
        SecretStringTemplate: "{}"
        GenerateStringKey: password
        PasswordLength: 64
        ExcludePunctuation: true
  CacheSubnets:
    Type: AWS::ElastiCache::SubnetGroup
    Properties: {Description: Private subnets, SubnetIds: [!Ref SubnetA, !Ref SubnetB]}
  Cache:
    Type: AWS::ElastiCache::ReplicationGroup
    UpdatePolicy: {UseOnlineResharding: true}
    Properties:
      ReplicationGroupDescription: Stampede
      Engine: valkey
      EngineVersion: "9.0"
      CacheNodeType: !If [IsProduction, cache.m7g.large, cache.t4g.micro]
      ClusterMode: !If [IsProduction, enabled, disabled]
      NumNodeGroups: !If [IsProduction, !Ref CacheShards, !Ref AWS::NoValue]
      ReplicasPerNodeGroup: !If [IsProduction, 1, !Ref AWS::NoValue]
      NumCacheClusters: !If [IsProduction, !Ref AWS::NoValue, 1]
      AutomaticFailoverEnabled: !If [IsProduction, true, false]
      MultiAZEnabled: !If [IsProduction, true, false]
      Durability: !If [IsDurable, !Ref CacheDurability, !Ref AWS::NoValue]
      AtRestEncryptionEnabled: true
      TransitEncryptionEnabled: true
      AuthToken: !Sub "{{resolve:secretsmanager:${CacheSecret}:SecretString:password::}}"
      CacheSubnetGroupName: !Ref CacheSubnets
      SecurityGroupIds: [!GetAtt ServiceGroup.GroupId]

Outputs:
  SubnetIds:
    Value: !Sub ${SubnetA},${SubnetB}
  SecurityGroupId:
    Value: !Ref FunctionGroup
  DatabaseUrl:
    Value: !Sub mysql://${Database.Endpoint.Address}:3306/stampede?ssl-ca=/var/task/rds-ca.pem
  DatabaseSecretArn:
    Value: !GetAtt Database.MasterUserSecret.SecretArn
  RedisUrl:
    Value: !If
      - IsProduction
      - !Sub rediss://${Cache.ConfigurationEndPoint.Address}:6379
      - !Sub rediss://${Cache.PrimaryEndPoint.Address}:6379
  RedisCluster:
    Value: !If [IsProduction, "true", "false"]
  RedisSecretArn:
    Value: !Ref CacheSecret
