import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { CalendarCheck, LogOut, Settings } from "lucide-react";
import { api, call } from "@/api/client";
import type { Viewer } from "@/api/types";
import { ProfileCard } from "@/features/people/ProfileCard";
import { userQuery } from "@/features/people/queries";
import { reviewsByQuery } from "@/features/reviews/queries";
import { ReviewGrid } from "@/features/reviews/ReviewGrid";
import { t } from "@/i18n";
import { ActionButton } from "@/ui/ActionButton";
import { Button, ButtonLink } from "@/ui/Button";
import { Card, Row, Section, Split, Stack } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { CreditCard } from "./CreditCard";
import { logOut } from "./session";

export function MePage({ me }: { me: Viewer }) {
  const person = useQuery(userQuery(me.id));
  const reviews = useInfiniteQuery(reviewsByQuery(me.id));
  return (
    <Page title={t.nav.me} ownHeading>
      <Split>
        <Stack>
          <Loaded query={person}>
            {(user) => (
              <ProfileCard user={user}>
                <ButtonLink href="/me/settings" size="small" icon={Settings}>
                  {t.settings.title}
                </ButtonLink>
                <ActionButton size="small" tone="quiet" icon={LogOut} action={logOut}>
                  {t.me.logOut}
                </ActionButton>
              </ProfileCard>
            )}
          </Loaded>
          <CheckInCard />
        </Stack>
        <CreditCard />
      </Split>
      <Section title={t.me.reviews}>
        <ReviewGrid reviews={reviews} empty={t.me.noReviews} />
      </Section>
    </Page>
  );
}

function CheckInCard() {
  // The count is 0 until the user has checked in today.
  const streak = useQuery({ queryKey: ["streak"], queryFn: () => call(api.GET("/user/sign/count")) });
  return (
    <Card>
      <Loaded query={streak}>
        {(days) => (
          <Row spread>
            <strong>{days > 0 ? t.me.streak(days) : t.me.notCheckedIn}</strong>
            {days > 0 ? (
              <Button size="small" icon={CalendarCheck} disabled>
                {t.me.checkedIn}
              </Button>
            ) : (
              <ActionButton
                size="small"
                tone="primary"
                icon={CalendarCheck}
                action={() => call(api.POST("/user/sign"))}
              >
                {t.me.checkIn}
              </ActionButton>
            )}
          </Row>
        )}
      </Loaded>
    </Card>
  );
}
