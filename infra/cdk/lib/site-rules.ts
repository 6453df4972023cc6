// How CloudFront rewrites paths, what it caches, and which headers it adds.

import { aws_cloudfront as cloudfront, Duration } from "aws-cdk-lib";
import type { Construct } from "constructs";

/** A path with no extension is a route of the app. A custom error page would also replace the API's 403 and 404. */
const SITE_PATHS = String.raw`function handler(event) {
  if (!/\.[^/]+$/.test(event.request.uri)) event.request.uri = "/index.html";
  return event.request;
}
`;

/** Drops /api and a trailing slash. */
const API_PATHS = String.raw`function handler(event) {
  event.request.uri = event.request.uri.replace(/^\/api\//, "/").replace(/\/$/, "") || "/";
  return event.request;
}
`;

const CONTENT_SECURITY_POLICY = [
  "default-src 'self'",
  // LOGO_URL may be on another site.
  "img-src 'self' data: blob: https:",
  "style-src 'self' 'unsafe-inline'",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join("; ");

export function sitePaths(scope: Construct): cloudfront.FunctionAssociation[] {
  return onEachRequest(scope, "SitePaths", SITE_PATHS);
}

export function apiPaths(scope: Construct): cloudfront.FunctionAssociation[] {
  return onEachRequest(scope, "ApiPaths", API_PATHS);
}

/** The paths whose replies are the same for everybody. */
export const PUBLIC_PATHS = [
  "/api/sales",
  "/api/sales/*",
  "/api/voucher/list/*",
  "/api/shop-type/list",
  "/api/shop/of/*",
  "/api/payment/methods",
  "/api/site",
];

const AS_THE_REPLY_SAYS = {
  // With 0, a crowd may not be made to wait for one request, and a refusal would let all of it through.
  minTtl: Duration.seconds(1),
  defaultTtl: Duration.seconds(1),
  maxTtl: Duration.days(1),
  enableAcceptEncodingBrotli: true,
  enableAcceptEncodingGzip: true,
};

/** For those paths. Each reply's Cache-Control says how long it is kept. Each of ALLOWED_ORIGINS gets its own copy. */
export function apiCaching(scope: Construct): cloudfront.CachePolicy {
  return new cloudfront.CachePolicy(scope, "ApiCaching", {
    ...AS_THE_REPLY_SAYS,
    headerBehavior: cloudfront.CacheHeaderBehavior.allowList("Accept-Language", "Origin"),
    queryStringBehavior: cloudfront.CacheQueryStringBehavior.all(),
  });
}

/** People's own browsers open these links, with any list of languages and whatever a chat app has added to the query. */
export function shareCaching(scope: Construct): cloudfront.CachePolicy {
  return new cloudfront.CachePolicy(scope, "ShareCaching", {
    ...AS_THE_REPLY_SAYS,
    headerBehavior: cloudfront.CacheHeaderBehavior.allowList("Origin"),
    queryStringBehavior: cloudfront.CacheQueryStringBehavior.allowList("current", "lang"),
  });
}

/**
 * No token and no cookie, so nothing personal can get into the cache. CloudFront also lets a crowd wait for one
 * request to the API only if it forwards no cookie.
 */
export function publicRequests(scope: Construct): cloudfront.OriginRequestPolicy {
  return new cloudfront.OriginRequestPolicy(scope, "PublicRequests", {
    headerBehavior: cloudfront.OriginRequestHeaderBehavior.allowList("CloudFront-Viewer-Address"),
    // Those of the cache key are sent all the same.
    queryStringBehavior: cloudfront.OriginRequestQueryStringBehavior.none(),
  });
}

export function securityHeaders(scope: Construct): cloudfront.ResponseHeadersPolicy {
  const referrerPolicy = cloudfront.HeadersReferrerPolicy.STRICT_ORIGIN_WHEN_CROSS_ORIGIN;
  return new cloudfront.ResponseHeadersPolicy(scope, "SecurityHeaders", {
    securityHeadersBehavior: {
      // A share page may bring its own.
      contentSecurityPolicy: { contentSecurityPolicy: CONTENT_SECURITY_POLICY, override: false },
      contentTypeOptions: { override: true },
      frameOptions: { frameOption: cloudfront.HeadersFrameOption.DENY, override: true },
      referrerPolicy: { referrerPolicy, override: true },
      strictTransportSecurity: { accessControlMaxAge: Duration.days(365), override: true },
    },
  });
}

function onEachRequest(scope: Construct, id: string, source: string): cloudfront.FunctionAssociation[] {
  const code = cloudfront.FunctionCode.fromInline(source);
  const rewrite = new cloudfront.Function(scope, id, { code, runtime: cloudfront.FunctionRuntime.JS_2_0 });
  return [{ eventType: cloudfront.FunctionEventType.VIEWER_REQUEST, function: rewrite }];
}
