import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Link, Redirect } from "wouter";
import { api, call } from "@/api/client";
import type { Viewer } from "@/api/types";
import { reviewsByQuery } from "@/features/reviews/queries";
import { ReviewGrid } from "@/features/reviews/ReviewGrid";
import { t } from "@/i18n";
import { usePathId } from "@/lib/address";
import { Avatar } from "@/ui/Avatar";
import { Card, List, Section, Split } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Media } from "@/ui/Media";
import { Page } from "@/ui/Page";
import { FollowButton } from "./FollowButton";
import { ProfileCard } from "./ProfileCard";
import { userQuery } from "./queries";

export function PersonPage({ me }: { me: Viewer }) {
  const id = usePathId();
  const person = useQuery(userQuery(id));
  const reviews = useInfiniteQuery(reviewsByQuery(id));
  if (id === me.id) return <Redirect href="/me" replace />;
  return (
    <Page title={person.data?.nickName ?? t.nav.reviews} parent={{ href: "/reviews", label: t.nav.reviews }} ownHeading>
      <Loaded query={person}>
        {(user) => (
          <>
            <Split>
              <ProfileCard user={user}>
                <FollowButton userId={id} />
              </ProfileCard>
              <CommonFollows id={id} />
            </Split>
            <Section title={t.nav.reviews}>
              <ReviewGrid reviews={reviews} empty={t.reviews.none} />
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function CommonFollows({ id }: { id: number }) {
  const common = useQuery({
    queryKey: ["common follows", id],
    queryFn: () => call(api.GET("/follow/common/{id}", { params: { path: { id } } })),
  });
  return (
    <Card title={t.person.inCommon}>
      <Loaded query={common}>
        {(users) =>
          users.length === 0 ? (
            <p className="muted">{t.person.noneInCommon}</p>
          ) : (
            <List>
              {users.map((user) => (
                <li key={user.id}>
                  <Link href={`/people/${user.id}`}>
                    <Media start={<Avatar user={user} />}>{user.nickName}</Media>
                  </Link>
                </li>
              ))}
            </List>
          )
        }
      </Loaded>
    </Card>
  );
}
