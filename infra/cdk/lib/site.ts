import {
  aws_certificatemanager as acm,
  aws_cloudfront as cloudfront,
  Duration,
  aws_iam as iam,
  aws_cloudfront_origins as origins,
  RemovalPolicy,
  aws_s3 as s3,
  aws_secretsmanager as secretsmanager,
} from "aws-cdk-lib";
import { Construct } from "constructs";
import { accept } from "./nag.ts";
import type { StampedeProps } from "./props.ts";
import * as rules from "./site-rules.ts";

/** The private buckets, and CloudFront in front of them and of the API. */
export class Site extends Construct {
  readonly pages: s3.Bucket;
  readonly pictures: s3.Bucket;
  readonly distribution: cloudfront.Distribution;
  readonly url: string;
  /** CloudFront sends it with each request, and only then does the API believe its word on the viewer's address. */
  readonly originSecret: string;

  constructor(scope: Construct, id: string, apiDomain: string, { domain, webAclArn }: StampedeProps) {
    super(scope, id);
    this.pages = this.bucket("SiteBucket");
    this.pictures = this.bucket("PictureBucket");
    // Files on their way to the operator function, should `make remote` fail to delete them.
    this.pictures.addLifecycleRule({ prefix: "operator/", expiration: Duration.days(1) });
    this.originSecret = this.generateOriginSecret();

    const common = {
      viewerProtocolPolicy: cloudfront.ViewerProtocolPolicy.REDIRECT_TO_HTTPS,
      responseHeadersPolicy: rules.securityHeaders(this),
    };
    const api = {
      ...common,
      origin: new origins.HttpOrigin(apiDomain, {
        originId: "api",
        customHeaders: { "X-Origin-Secret": this.originSecret },
      }),
      functionAssociations: rules.apiPaths(this),
    };
    const shared = {
      ...api,
      // The preflights of ALLOWED_ORIGINS, which CloudFront passes on and does not keep.
      allowedMethods: cloudfront.AllowedMethods.ALLOW_GET_HEAD_OPTIONS,
      cachePolicy: rules.apiCaching(this),
      originRequestPolicy: rules.publicRequests(this),
    };
    const sharePage = { ...shared, cachePolicy: rules.shareCaching(this) };
    const personal = {
      ...api,
      allowedMethods: cloudfront.AllowedMethods.ALLOW_ALL,
      viewerProtocolPolicy: cloudfront.ViewerProtocolPolicy.HTTPS_ONLY,
      cachePolicy: cloudfront.CachePolicy.CACHING_DISABLED,
      originRequestPolicy: cloudfront.OriginRequestPolicy.ALL_VIEWER_EXCEPT_HOST_HEADER,
    };
    const { originAccessControlId } = new cloudfront.S3OriginAccessControl(this, "BucketAccess");
    // Not `withOriginAccessControl`, which would open the whole bucket to CloudFront.
    const from = (originId: string, bucket: s3.IBucket): cloudfront.IOrigin =>
      origins.S3BucketOrigin.withBucketDefaults(bucket, { originId, originAccessControlId });

    this.distribution = new cloudfront.Distribution(this, "Distribution", {
      httpVersion: cloudfront.HttpVersion.HTTP2_AND_3,
      domainNames: domain && [domain.name],
      certificate: domain && acm.Certificate.fromCertificateArn(this, "Certificate", domain.certificateArn),
      webAclId: webAclArn,
      defaultBehavior: { ...common, origin: from("site", this.pages), functionAssociations: rules.sitePaths(this) },
      // The first that matches is used, and `*` also matches slashes.
      additionalBehaviors: {
        "/api/sales/*/draw*": shared,
        "/api/sales/*/*": personal,
        ...Object.fromEntries(rules.PUBLIC_PATHS.map((path) => [path, shared])),
        "/s": sharePage,
        "/s/*": sharePage,
        "/api/*": personal,
        "/imgs/*": { ...common, origin: from("pictures", this.pictures) },
      },
      // By default CloudFront would repeat one caller's error to everybody for ten seconds.
      errorResponses: [403, 404, 500, 502, 503, 504].map((httpStatus) => ({ httpStatus, ttl: Duration.seconds(0) })),
    });
    this.letCloudFrontRead(this.pages, "*");
    this.letCloudFrontRead(this.pictures, "imgs/*");
    this.url = `https://${domain?.name ?? this.distribution.domainName}`;
    accept(this.distribution, {
      CFR1: "A shop is open to travellers too. ALLOWED_COUNTRIES limits who can log in.",
      CFR2: "WAF is billed by the request, so it is an option: webAclArn.",
      CFR3: "Its logs would hold the phone numbers in query strings. The API has an access log without them.",
      ...(domain ? {} : { CFR4: "The TLS policy of CloudFront's own certificate is fixed. With `domain` it is 1.2." }),
    });
  }

  private bucket(id: string): s3.Bucket {
    const bucket = new s3.Bucket(this, id, {
      blockPublicAccess: s3.BlockPublicAccess.BLOCK_ALL,
      enforceSSL: true,
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });
    accept(bucket, { S1: "What CloudFront reads from it is public." });
    return bucket;
  }

  private letCloudFrontRead(bucket: s3.Bucket, keys: string): void {
    bucket.addToResourcePolicy(
      new iam.PolicyStatement({
        principals: [new iam.ServicePrincipal("cloudfront.amazonaws.com")],
        actions: ["s3:GetObject"],
        resources: [bucket.arnForObjects(keys)],
        conditions: { StringEquals: { "AWS:SourceArn": this.distribution.distributionArn } },
      }),
    );
  }

  private generateOriginSecret(): string {
    const secret = new secretsmanager.Secret(this, "OriginSecret", {
      generateSecretString: { passwordLength: 48, excludePunctuation: true },
    });
    accept(secret, { SMG4: "It opens no data, and CloudFront takes a new value only at a deployment." });
    return secret.secretValue.unsafeUnwrap();
  }
}
