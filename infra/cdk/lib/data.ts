import {
  Duration,
  aws_ec2 as ec2,
  aws_elasticache as elasticache,
  aws_rds as rds,
  aws_secretsmanager as secretsmanager,
} from "aws-cdk-lib";
import { Construct } from "constructs";
import { accept } from "./nag.ts";
import type { Backends } from "./props.ts";

export interface StampedeDataProps {
  /** `trial`, the default, is one small node of each; `production` has a standby in a second zone. Choose once. */
  size?: "trial" | "production";
  /** Gives the functions a way to the internet, which Stripe, webhooks and a draw's beacon need. */
  nat?: boolean;
  /** A way to SES without NAT. It is an option since not every region has SES. */
  mailEndpoint?: boolean;
  /** How long MySQL's backups are kept: by default 7 in a trial and 14 in production. AWS's Free plan allows 1. */
  backupDays?: number;
  /** With `sync`, a failover of Valkey loses no acknowledged write. Production only. */
  cacheDurability?: "disabled" | "async" | "sync";
  /** Buyers are spread over the shards; one sale lives on one. Production only; 2, the default, or more. */
  cacheShards?: number;
}

const PRIVATE = { subnetGroupName: "Private" };

/** Stampede's network, MySQL and Valkey. */
export class StampedeData extends Construct {
  readonly vpc: ec2.Vpc;
  readonly backends: Backends;
  private readonly isProduction: boolean;
  private readonly services: ec2.SecurityGroup;

  constructor(scope: Construct, id: string, props: StampedeDataProps = {}) {
    super(scope, id);
    this.isProduction = props.size === "production";
    const vpc = this.createVpc(props.nat ?? false);
    this.vpc = vpc;
    const functions = new ec2.SecurityGroup(this, "FunctionGroup", { vpc });
    this.services = new ec2.SecurityGroup(this, "ServiceGroup", { vpc });
    for (const port of [443, 3306, 6379]) {
      this.services.addIngressRule(functions, ec2.Port.tcp(port));
    }
    this.addEndpoints(props);
    this.backends = {
      subnetIds: vpc.selectSubnets(PRIVATE).subnetIds,
      securityGroupId: functions.securityGroupId,
      ...this.createDatabase(props),
      ...this.createCache(props),
    };
  }

  private createVpc(nat: boolean): ec2.Vpc {
    const { PRIVATE_WITH_EGRESS, PRIVATE_ISOLATED, PUBLIC } = ec2.SubnetType;
    const vpc = new ec2.Vpc(this, "Vpc", {
      maxAzs: 2,
      natGateways: nat ? (this.isProduction ? 2 : 1) : 0,
      // The private subnets come first, so that turning NAT on later does not move them.
      subnetConfiguration: [
        { name: "Private", cidrMask: 20, subnetType: nat ? PRIVATE_WITH_EGRESS : PRIVATE_ISOLATED },
        ...(nat ? [{ name: "Public", cidrMask: 24, subnetType: PUBLIC, mapPublicIpOnLaunch: false }] : []),
      ],
    });
    accept(vpc, { VPC7: "Nothing comes in from outside, and flow logs are billed by the connection in a sale." });
    return vpc;
  }

  private addEndpoints({ nat, mailEndpoint }: StampedeDataProps): void {
    // For pictures, and for the migration's answer to CloudFormation.
    this.vpc.addGatewayEndpoint("S3Endpoint", { service: ec2.GatewayVpcEndpointAwsService.S3, subnets: [PRIVATE] });
    const { SQS, SECRETS_MANAGER, SNS, EMAIL } = ec2.InterfaceVpcEndpointAwsService;
    // With NAT, texts go through that.
    const services = {
      Sqs: SQS,
      Secrets: SECRETS_MANAGER,
      ...(!nat && { Sns: SNS }),
      ...(mailEndpoint && { Ses: EMAIL }),
    };
    // An interface endpoint is billed for each zone.
    const subnets = { subnets: this.vpc.selectSubnets(PRIVATE).subnets.slice(0, this.isProduction ? 2 : 1) };
    for (const [name, service] of Object.entries(services)) {
      this.vpc.addInterfaceEndpoint(`${name}Endpoint`, {
        service,
        subnets,
        securityGroups: [this.services],
        open: false,
      });
    }
  }

  private createDatabase({ backupDays }: StampedeDataProps): Pick<Backends, "databaseUrl" | "databaseSecretArn"> {
    const database = new rds.DatabaseInstance(this, "Database", {
      engine: rds.DatabaseInstanceEngine.mysql({ version: rds.MysqlEngineVersion.of("8.4", "8.4") }),
      instanceType: new ec2.InstanceType(this.isProduction ? "r7g.large" : "t4g.micro"),
      multiAz: this.isProduction,
      backupRetention: Duration.days(backupDays || (this.isProduction ? 14 : 7)),
      storageType: rds.StorageType.GP3,
      allocatedStorage: this.isProduction ? 100 : 20,
      maxAllocatedStorage: 1000,
      storageEncrypted: true,
      deletionProtection: true,
      publiclyAccessible: false,
      databaseName: "stampede",
      credentials: rds.Credentials.fromUsername("stampede"),
      // RDS keeps the password in Secrets Manager, and rotates it every seven days.
      manageMasterUserPassword: true,
      // The default of 16,382 statements is for all connections together, and each caches up to 100.
      parameters: { require_secure_transport: "1", max_prepared_stmt_count: "200000" },
      vpc: this.vpc,
      vpcSubnets: PRIVATE,
      securityGroups: [this.services],
    });
    accept(database, {
      RDS11: "Only the functions' security group reaches the port, whatever its number.",
      ...(this.isProduction ? {} : { RDS3: "The trial size is one node, to be cheap." }),
    });
    return {
      databaseUrl: `mysql://${database.dbInstanceEndpointAddress}:3306/stampede?ssl-ca=/var/task/rds-ca.pem`,
      databaseSecretArn: (database.node.defaultChild as rds.CfnDBInstance).attrMasterUserSecretSecretArn,
    };
  }

  /** Its default eviction, volatile-lru, spares a running sale, whose keys have no TTL. */
  private createCache(props: StampedeDataProps): Pick<Backends, "redisUrl" | "redisCluster" | "redisSecretArn"> {
    const durability = props.cacheDurability === "disabled" ? undefined : props.cacheDurability;
    if (durability && !this.isProduction) {
      throw new Error("cacheDurability needs the production size.");
    }
    const secret = new secretsmanager.Secret(this, "CacheSecret", {
      description: "Valkey's AUTH token",
      generateSecretString: {
        secretStringTemplate: "{}",
        generateStringKey: "password",
        passwordLength: 64,
        excludePunctuation: true,
      },
    });
    const { subnetIds } = this.vpc.selectSubnets(PRIVATE);
    const subnets = new elasticache.CfnSubnetGroup(this, "CacheSubnets", { description: "Private subnets", subnetIds });
    const nodes = this.isProduction
      ? {
          cacheNodeType: "cache.m7g.large",
          clusterMode: "enabled",
          numNodeGroups: props.cacheShards ?? 2,
          replicasPerNodeGroup: 1,
        }
      : { cacheNodeType: "cache.t4g.micro", clusterMode: "disabled", numCacheClusters: 1 };
    const cache = new elasticache.CfnReplicationGroup(this, "Cache", {
      replicationGroupDescription: "Stampede",
      engine: "valkey",
      engineVersion: "9.0",
      ...nodes,
      automaticFailoverEnabled: this.isProduction,
      multiAzEnabled: this.isProduction,
      durability,
      atRestEncryptionEnabled: true,
      transitEncryptionEnabled: true,
      authToken: secret.secretValueFromJson("password").unsafeUnwrap(),
      cacheSubnetGroupName: subnets.ref,
      securityGroupIds: [this.services.securityGroupId],
    });
    cache.cfnOptions.updatePolicy = { useOnlineResharding: true };
    accept(secret, {
      SMG4: "AWS has no managed rotation of an AUTH token. docs/runbook.md rotates it with no downtime.",
    });
    accept(cache, {
      AEC5: "Only the functions' security group reaches the port, whatever its number.",
      ...(this.isProduction ? {} : { AEC4: "The trial size is one node, to be cheap." }),
    });
    const host = this.isProduction ? cache.attrConfigurationEndPointAddress : cache.attrPrimaryEndPointAddress;
    return { redisUrl: `rediss://${host}:6379`, redisCluster: this.isProduction, redisSecretArn: secret.secretArn };
  }
}
