import { useQuery } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { Route, Switch } from "wouter";
import type { Role, Viewer, Workplaces } from "@/api/types";
import { NotFoundPage } from "@/app/NotFoundPage";
import { workplacesQuery } from "@/features/account/session";
import { t } from "@/i18n/console";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Empty } from "@/ui/states";
import { AdminTabs } from "./admin/AdminTabs";
import { ADMIN_PAGES } from "./admin/pages";
import { HomePage } from "./HomePage";
import { isAtLeast } from "./roles";
import { ManageSalePage } from "./sale/ManageSalePage";
import { EditSalePage, NewSalePage } from "./sale/SaleFormPages";
import { SHOP_PAGES } from "./shop/pages";
import { ManageShopPage } from "./shop/ManageShopPage";
import { EditShopPage, NewShopPage } from "./shop/ShopFormPages";
import { ShopFrame } from "./shop/ShopFrame";
import { FindOrdersPage } from "./support/FindOrdersPage";
import { ManagedOrderPage } from "./support/ManagedOrderPage";

/** What is hidden here is hidden so as not to mislead. It is the API that decides who may do what. */
export default function Console({ me }: { me: Viewer }) {
  const workplaces = useQuery({ ...workplacesQuery(me.id), staleTime: 0 });
  return <Loaded query={workplaces}>{(workplaces) => <Pages workplaces={workplaces} />}</Loaded>;
}

function Pages({ workplaces }: { workplaces: Workplaces }) {
  const { admin, shops } = workplaces;
  if (!admin && shops.length === 0) return <Locked text={t.console.staffOnly} />;

  const refusal = (shopId: number, needs: Role) => {
    if (!isAtLeast(workplaces, "cashier", shopId)) return <Locked text={t.console.notYourShop} />;
    return isAtLeast(workplaces, needs, shopId) ? undefined : <Locked text={t.console.notYourRole} />;
  };
  const ofMyShop =
    (page: ReactNode) =>
    ({ id }: { id: string }) =>
      refusal(Number(id), "staff") ?? page;
  return (
    <Switch>
      <Route path="/console">
        <HomePage workplaces={workplaces} />
      </Route>
      {ADMIN_PAGES.map(({ path, label, Content }) => (
        <Route key={path} path={`/console/admin/${path}`}>
          {admin ? (
            <Page title={label} parent={{ href: "/console", label: t.nav.console }}>
              <AdminTabs />
              <Content />
            </Page>
          ) : (
            <Locked text={t.console.notYourRole} />
          )}
        </Route>
      ))}
      <Route path="/console/shops/new">{admin ? <NewShopPage /> : <Locked text={t.console.adminOnly} />}</Route>
      <Route path="/console/shops/:id">{ofMyShop(<ManageShopPage workplaces={workplaces} />)}</Route>
      <Route path="/console/shops/:id/edit">{ofMyShop(<EditShopPage />)}</Route>
      <Route path="/console/shops/:id/sales/new">{ofMyShop(<NewSalePage />)}</Route>
      {SHOP_PAGES.map(({ path, needs, Content }) => (
        <Route<{ id: string }> key={path} path={`/console/shops/:id/${path}`}>
          {({ id }) =>
            refusal(Number(id), needs) ?? (
              <ShopFrame>
                <Content shopId={Number(id)} />
              </ShopFrame>
            )
          }
        </Route>
      ))}
      <Route path="/console/orders" component={FindOrdersPage} />
      <Route path="/console/orders/:id" component={ManagedOrderPage} />
      <Route path="/console/sales/:id" component={ManageSalePage} />
      <Route path="/console/sales/:id/edit" component={EditSalePage} />
      <Route component={NotFoundPage} />
    </Switch>
  );
}

function Locked({ text }: { text: string }) {
  return (
    <Page title={t.nav.console} narrow>
      <Empty icon={Lock} text={text} />
    </Page>
  );
}
