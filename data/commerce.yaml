# A made-up API for the Tool Quality Lab demo: no real shop stands behind it, only a small service in memory.
# Its gaps, copy-pasted descriptions and legacy calls are deliberate, because real specs have them.
openapi: 3.0.3
info: {title: Commerce API, version: 2.4.0, description: The operations of an online shop from purchasing to delivery.}
servers: [{url: 'http://127.0.0.1:8600'}]
security: [{bearerAuth: []}]
tags: [{name: sales}, {name: catalog}, {name: inventory}, {name: shipping}, {name: billing}, {name: customers}, {name: marketing},
       {name: purchasing}]
paths:
  /sales/orders:
    get:
      operationId: searchOrders
      tags: [sales]
      summary: Search orders
      description: Returns the sales orders that match a status, customer or date range, newest first.
      parameters: [{name: status, in: query, schema: {$ref: '#/components/schemas/OrderStatus'}},
                   {$ref: '#/components/parameters/CustomerFilter'}, {$ref: '#/components/parameters/From'},
                   {$ref: '#/components/parameters/To'}, {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/OrderList'}}}}}
    post:
      operationId: createOrder
      tags: [sales]
      summary: Create an order
      description: Places a sales order on behalf of a customer and reserves stock for its lines.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/OrderInput'}}}}
      responses: {'201': {$ref: '#/components/responses/Order'}, '422': {$ref: '#/components/responses/Invalid'}}
  /sales/orders/count:
    get:
      operationId: countOrders
      tags: [sales]
      summary: Count orders
      description: Returns the number of sales orders that match the filters.
      parameters: [{name: status, in: query, schema: {$ref: '#/components/schemas/OrderStatus'}}, {$ref: '#/components/parameters/From'},
                   {$ref: '#/components/parameters/To'}]
      responses: {'200': {$ref: '#/components/responses/Count'}}
  /sales/orders/{orderId}:
    parameters: [{$ref: '#/components/parameters/OrderId'}]
    get:
      operationId: getOrder
      tags: [sales]
      summary: Get an order
      description: Retrieves one sales order with its lines, status and total.
      responses: {'200': {$ref: '#/components/responses/Order'}, '404': {$ref: '#/components/responses/NotFound'}}
    patch:
      operationId: updateOrder
      tags: [sales]
      summary: Update an order
      description: Changes the lines or delivery address of a sales order that has not been dispatched.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/OrderPatch'}}}}
      responses: {'200': {$ref: '#/components/responses/Order'}, '404': {$ref: '#/components/responses/NotFound'}}
  /sales/orders/{orderId}/cancel:
    parameters: [{$ref: '#/components/parameters/OrderId'}]
    post:
      operationId: cancelOrder
      tags: [sales]
      summary: Cancel an order
      description: Cancels an order that has not been fulfilled and records the reason.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Reason'}}}}
      responses: {'200': {$ref: '#/components/responses/Order'}, '404': {$ref: '#/components/responses/NotFound'}}
  /sales/orders/{orderId}/notes:
    parameters: [{$ref: '#/components/parameters/OrderId'}]
    get:
      operationId: listOrderNotes
      tags: [sales]
      summary: List order notes
      description: Returns the internal comments that staff have recorded on an order.
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/OrderNoteList'}}}}}
    post:
      operationId: addOrderNote
      tags: [sales]
      summary: Add an order note
      description: Records an internal comment on an order, not visible to the customer.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/OrderNoteInput'}}}}
      responses: {'201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/OrderNote'}}}}}
  /sales/returns:
    get:
      operationId: searchReturns
      tags: [sales]
      summary: Search returns
      description: Returns the merchandise returns that match a status or an order.
      parameters: [{name: status, in: query, schema: {$ref: '#/components/schemas/ReturnStatus'}},
                   {$ref: '#/components/parameters/OrderFilter'}, {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ReturnList'}}}}}
    post:
      operationId: createReturn
      tags: [sales]
      summary: Create a return
      description: Opens a request to return merchandise from a delivered order.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ReturnInput'}}}}
      responses: {'201': {$ref: '#/components/responses/Return'}, '422': {$ref: '#/components/responses/Invalid'}}
  /sales/returns/{returnId}:
    parameters: [{$ref: '#/components/parameters/ReturnId'}]
    get:
      operationId: getReturn
      tags: [sales]
      summary: Get a return
      description: Retrieves one return with its lines, reason and status.
      responses: {'200': {$ref: '#/components/responses/Return'}, '404': {$ref: '#/components/responses/NotFound'}}
  /sales/returns/{returnId}/approve:
    parameters: [{$ref: '#/components/parameters/ReturnId'}]
    post:
      operationId: approveReturn
      tags: [sales]
      summary: Approve a return
      description: Authorizes a requested return without issuing a refund.
      responses: {'200': {$ref: '#/components/responses/Return'}, '404': {$ref: '#/components/responses/NotFound'}}
  /sales/ordCnfRsnd:
    post:
      operationId: ordCnfRsnd
      tags: [sales]
      summary: Resend order conf.
      description: Legacy call that queues the confirmation email again.
      parameters: [{name: ordNo, in: query, required: true, schema: {type: string}}]
      responses: {'200': {description: OK}}

  /catalog/products:
    get:
      operationId: searchProducts
      tags: [catalog]
      summary: Search products
      description: Returns the products that match a keyword, SKU or category.
      parameters: [{$ref: '#/components/parameters/Keyword'}, {$ref: '#/components/parameters/SkuFilter'},
                   {name: categoryId, in: query, schema: {type: string}}, {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ProductList'}}}}}
    post:
      operationId: createProduct
      tags: [catalog]
      summary: Create a product
      description: Adds a product to the catalog in draft status.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ProductInput'}}}}
      responses: {'201': {$ref: '#/components/responses/Product'}, '422': {$ref: '#/components/responses/Invalid'}}
  /catalog/products/count:
    get:
      operationId: countProducts
      tags: [catalog]
      summary: Count products
      parameters: [{name: status, in: query, schema: {$ref: '#/components/schemas/ProductStatus'}},
                   {name: categoryId, in: query, schema: {type: string}}]
      responses: {'200': {$ref: '#/components/responses/Count'}}
  /catalog/products/{productId}:
    parameters: [{$ref: '#/components/parameters/ProductId'}]
    get:
      operationId: getProduct
      tags: [catalog]
      summary: Get a product
      description: Retrieves one product with its description, price and weight.
      responses: {'200': {$ref: '#/components/responses/Product'}, '404': {$ref: '#/components/responses/NotFound'}}
    patch:
      operationId: updateProduct
      tags: [catalog]
      summary: Update a product
      description: Changes the name, description, weight or publication status of a product.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ProductPatch'}}}}
      responses: {'200': {$ref: '#/components/responses/Product'}, '404': {$ref: '#/components/responses/NotFound'}}
    delete:
      operationId: deleteProduct
      tags: [catalog]
      summary: Delete a product
      description: Permanently removes a product that has never been ordered.
      responses: {'204': {description: No content.}, '404': {$ref: '#/components/responses/NotFound'}}
  /catalog/products/{productId}/price:
    parameters: [{$ref: '#/components/parameters/ProductId'}]
    put:
      operationId: setProductPrice
      tags: [catalog]
      summary: Set a product's price
      description: Replaces the selling price, immediately or from a given date.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/PriceInput'}}}}
      responses: {'200': {$ref: '#/components/responses/Product'}, '404': {$ref: '#/components/responses/NotFound'}}
  /catalog/products/{productId}/reviews:
    parameters: [{$ref: '#/components/parameters/ProductId'}]
    get:
      operationId: listProductReviews
      tags: [catalog]
      summary: List product reviews
      description: Returns the ratings and comments that customers have published for a product.
      parameters: [{name: maxRating, in: query, schema: {type: integer}}, {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ReviewList'}}}}}
  /catalog/reviews/{reviewId}:
    parameters: [{$ref: '#/components/parameters/ReviewId'}]
    delete:
      operationId: deleteProductReview
      tags: [catalog]
      responses: {'204': {description: No content.}, '404': {$ref: '#/components/responses/NotFound'}}
  /catalog/categories:
    get:
      operationId: listCategories
      tags: [catalog]
      summary: List categories
      description: Returns the categories under which products are organized.
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/CategoryList'}}}}}

  /inventory/stock-levels:
    get:
      operationId: searchStockLevels
      tags: [inventory]
      summary: Search stock levels
      description: Returns stock levels across SKUs, optionally only those below their reorder point.
      parameters: [{name: warehouseId, in: query, schema: {type: string}}, {name: belowReorderPoint, in: query, schema: {type: boolean}},
                   {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/StockLevelList'}}}}}
  /inventory/stock-levels/{sku}:
    parameters: [{$ref: '#/components/parameters/Sku'}]
    get:
      operationId: getStockLevel
      tags: [inventory]
      summary: Get a stock level
      description: Retrieves the on-hand, reserved and available quantity of one SKU.
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/StockLevel'}}}}}
  /inventory/warehouses:
    get:
      operationId: listWarehouses
      tags: [inventory]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/WarehouseList'}}}}}
  /inventory/transfers:
    get:
      operationId: searchStockTransfers
      tags: [inventory]
      summary: Search stock transfers
      description: Returns movements of stock between warehouses.
      parameters: [{name: status, in: query, schema: {$ref: '#/components/schemas/TransferStatus'}},
                   {$ref: '#/components/parameters/SkuFilter'}, {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/StockTransferList'}}}}}
    post:
      operationId: createStockTransfer
      tags: [inventory]
      summary: Create a stock transfer
      description: Requests the movement of a quantity of one SKU from one warehouse to another.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/StockTransferInput'}}}}
      responses: {'201': {$ref: '#/components/responses/StockTransfer'}, '422': {$ref: '#/components/responses/Invalid'}}
  /inventory/transfers/{transferId}/complete:
    parameters: [{$ref: '#/components/parameters/TransferId'}]
    post:
      operationId: completeStockTransfer
      tags: [inventory]
      summary: Complete a stock transfer
      description: Confirms that transferred stock has reached the destination warehouse.
      responses: {'200': {$ref: '#/components/responses/StockTransfer'}, '404': {$ref: '#/components/responses/NotFound'}}
  /inventory/stkAdj:
    post:
      operationId: stkAdjV2
      tags: [inventory]
      summary: Stock adj. (v2)
      description: Legacy call that posts a signed quantity correction with a reason code.
      parameters: [{name: sku, in: query, required: true, schema: {type: string}},
                   {name: qty, in: query, required: true, schema: {type: integer}},
                   {name: rsnCd, in: query, schema: {type: string, enum: [DMG, LOST, FOUND]}}]
      responses: {'200': {description: OK}}

  /shipping/shipments:
    get:
      operationId: searchShipments
      tags: [shipping]
      summary: Search shipments
      description: Returns the outbound shipments that match a status, order or carrier.
      parameters: [{name: status, in: query, schema: {$ref: '#/components/schemas/ShipmentStatus'}},
                   {$ref: '#/components/parameters/OrderFilter'}, {name: carrierId, in: query, schema: {type: string}},
                   {$ref: '#/components/parameters/Page'}]
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/ShipmentList'}}}
          links: {tracking: {operationId: listTrackingEvents, parameters: {shipmentId: '$response.body#/data/0/id'}}}
    post:
      operationId: createShipment
      tags: [shipping]
      summary: Create a shipment
      description: Books an outbound shipment for an order with the chosen carrier.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ShipmentInput'}}}}
      responses: {'201': {$ref: '#/components/responses/Shipment'}, '422': {$ref: '#/components/responses/Invalid'}}
  /shipping/shipments/count:
    get:
      operationId: countShipments
      tags: [shipping]
      summary: Count shipments
      description: Returns the number of outbound shipments that match the filters.
      parameters: [{name: status, in: query, schema: {$ref: '#/components/schemas/ShipmentStatus'}},
                   {$ref: '#/components/parameters/From'}, {$ref: '#/components/parameters/To'}]
      responses: {'200': {$ref: '#/components/responses/Count'}}
  /shipping/shipments/{shipmentId}:
    parameters: [{$ref: '#/components/parameters/ShipmentId'}]
    get:
      operationId: getShipment
      tags: [shipping]
      summary: Get a shipment
      description: Retrieves one shipment with its carrier, weight and estimated delivery date.
      responses: {'200': {$ref: '#/components/responses/Shipment'}, '404': {$ref: '#/components/responses/NotFound'}}
  /shipping/shipments/{shipmentId}/cancel:
    parameters: [{$ref: '#/components/parameters/ShipmentId'}]
    post:
      operationId: cancelShipment
      tags: [shipping]
      summary: Cancel a shipment
      description: Withdraws a shipment that the carrier has not collected, leaving its order open.
      responses: {'200': {$ref: '#/components/responses/Shipment'}, '404': {$ref: '#/components/responses/NotFound'}}
  /shipping/shipments/{shipmentId}/events:
    parameters: [{$ref: '#/components/parameters/ShipmentId'}]
    get:
      operationId: listTrackingEvents
      tags: [shipping]
      summary: List tracking events
      description: Returns the carrier's scans for a shipment in chronological order.
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TrackingEventList'}}}}}
  /shipping/shipments/{shipmentId}/label:
    parameters: [{$ref: '#/components/parameters/ShipmentId'}]
    post:
      operationId: createShippingLabel
      tags: [shipping]
      summary: Create a shipping label
      description: Generates a printable carrier label for a shipment.
      parameters: [{name: format, in: query, schema: {type: string, enum: [pdf, zpl]}}]
      responses: {'201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Label'}}}}}
  /shipping/carriers:
    get:
      operationId: listCarriers
      tags: [shipping]
      summary: List carriers
      description: Returns the contracted carriers and their daily collection times.
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/CarrierList'}}}}}
  /shipping/rates:
    get:
      operationId: quoteShippingRates
      tags: [shipping]
      summary: Quote shipping rates
      description: Calculates each carrier's charge for a given weight and destination.
      parameters: [{name: country, in: query, required: true, schema: {type: string}},
                   {name: weightKg, in: query, required: true, schema: {type: number}}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/RateList'}}}}}

  /billing/invoices:
    get:
      operationId: searchInvoices
      tags: [billing]
      summary: Search invoices
      description: Returns the billing documents that match a status, customer or order.
      parameters: [{name: status, in: query, schema: {$ref: '#/components/schemas/InvoiceStatus'}},
                   {$ref: '#/components/parameters/CustomerFilter'}, {$ref: '#/components/parameters/OrderFilter'},
                   {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/InvoiceList'}}}}}
    post:
      operationId: createInvoice
      tags: [billing]
      summary: Create an invoice
      description: Issues an invoice for a sales order.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/InvoiceInput'}}}}
      responses: {'201': {$ref: '#/components/responses/Invoice'}, '422': {$ref: '#/components/responses/Invalid'}}
  /billing/invoices/count:
    get:
      operationId: countInvoices
      tags: [billing]
      summary: Count invoices
      description: Returns the number of invoices that match the filters.
      parameters: [{name: status, in: query, schema: {$ref: '#/components/schemas/InvoiceStatus'}}, {$ref: '#/components/parameters/From'},
                   {$ref: '#/components/parameters/To'}]
      responses: {'200': {$ref: '#/components/responses/Count'}}
  /billing/invoices/{invoiceId}:
    parameters: [{$ref: '#/components/parameters/InvoiceId'}]
    get:
      operationId: getInvoice
      tags: [billing]
      summary: Get an invoice
      description: Retrieves one invoice with its total, tax and due date.
      responses: {'200': {$ref: '#/components/responses/Invoice'}, '404': {$ref: '#/components/responses/NotFound'}}
  /billing/invoices/{invoiceId}/void:
    parameters: [{$ref: '#/components/parameters/InvoiceId'}]
    post:
      operationId: voidInvoice
      tags: [billing]
      summary: Void an invoice
      description: Invalidates an unpaid invoice while retaining it for audit.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Reason'}}}}
      responses: {'200': {$ref: '#/components/responses/Invoice'}, '404': {$ref: '#/components/responses/NotFound'}}
  /billing/invoices/{invoiceId}/send:
    parameters: [{$ref: '#/components/parameters/InvoiceId'}]
    post:
      operationId: sendInvoice
      tags: [billing]
      summary: Send an invoice
      description: Emails a PDF of the invoice to the customer's billing contact.
      responses: {'204': {description: No content.}, '404': {$ref: '#/components/responses/NotFound'}}
  /billing/payments:
    get:
      operationId: searchPayments
      tags: [billing]
      summary: Search payments
      description: Returns the payments received from customers in a date range.
      parameters: [{name: invoiceId, in: query, schema: {type: string}}, {$ref: '#/components/parameters/From'},
                   {$ref: '#/components/parameters/To'}, {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/PaymentList'}}}}}
    post:
      operationId: recordPayment
      tags: [billing]
      summary: Record a payment
      description: Applies an amount received from a customer to an open invoice.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/PaymentInput'}}}}
      responses: {'201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Payment'}}}}}
  /billing/refunds:
    get:
      operationId: searchRefunds
      tags: [billing]
      summary: Search refunds
      description: Returns the refunds that match a status, order or date range.
      parameters: [{name: status, in: query, schema: {$ref: '#/components/schemas/RefundStatus'}},
                   {$ref: '#/components/parameters/OrderFilter'}, {$ref: '#/components/parameters/From'},
                   {$ref: '#/components/parameters/To'}, {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/RefundList'}}}}}
    post:
      operationId: createRefund
      tags: [billing]
      summary: Create a refund
      description: Repays all or part of an order to the original payment method.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/RefundInput'}}}}
      responses: {'201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Refund'}}}}}
  /billing/credit-notes:
    get:
      operationId: searchCreditNotes
      tags: [billing]
      summary: Search invoices
      description: Returns the billing documents that match a status, customer or order.
      parameters: [{$ref: '#/components/parameters/CustomerFilter'}, {name: invoiceId, in: query, schema: {type: string}},
                   {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/CreditNoteList'}}}}}
    post:
      operationId: createCreditNote
      tags: [billing]
      summary: Create a credit note
      description: Reduces the amount owed on an issued invoice without moving funds.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/CreditNoteInput'}}}}
      responses: {'201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/CreditNote'}}}}}
  /billing/glExp:
    post:
      operationId: glExpRun
      tags: [billing]
      summary: GL export
      description: Legacy call that writes the journal file for an accounting period.
      parameters: [{name: prd, in: query, required: true, schema: {type: string}}]
      responses: {'200': {description: OK}}

  /customers:
    get:
      operationId: searchCustomers
      tags: [customers]
      summary: Search customers
      description: Returns the customers that match an email address, phone number or keyword.
      parameters: [{name: email, in: query, schema: {type: string, format: email}}, {name: phone, in: query, schema: {type: string}},
                   {$ref: '#/components/parameters/Keyword'}, {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/CustomerList'}}}}}
    post:
      operationId: createCustomer
      tags: [customers]
      summary: Create a customer
      description: Registers a retail or trade customer account.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/CustomerInput'}}}}
      responses: {'201': {$ref: '#/components/responses/Customer'}, '422': {$ref: '#/components/responses/Invalid'}}
  /customers/count:
    get:
      operationId: countCustomers
      tags: [customers]
      summary: Count customers
      description: Returns the number of customers registered in a date range.
      parameters: [{$ref: '#/components/parameters/From'}, {$ref: '#/components/parameters/To'}]
      responses: {'200': {$ref: '#/components/responses/Count'}}
  /customers/{customerId}:
    parameters: [{$ref: '#/components/parameters/CustomerId'}]
    get:
      operationId: getCustomer
      tags: [customers]
      summary: Get a customer
      description: Retrieves one customer's profile, contact details and loyalty points.
      responses: {'200': {$ref: '#/components/responses/Customer'}, '404': {$ref: '#/components/responses/NotFound'}}
    patch:
      operationId: updateCustomer
      tags: [customers]
      summary: Update a customer
      description: Changes a customer's contact details or marketing consent.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/CustomerPatch'}}}}
      responses: {'200': {$ref: '#/components/responses/Customer'}, '404': {$ref: '#/components/responses/NotFound'}}
    delete:
      operationId: deleteCustomer
      tags: [customers]
      summary: Delete a customer
      description: Erases a customer's personal data and anonymizes their orders.
      responses: {'204': {description: No content.}, '404': {$ref: '#/components/responses/NotFound'}}
  /customers/{customerId}/addresses:
    parameters: [{$ref: '#/components/parameters/CustomerId'}]
    get:
      operationId: listCustomerAddresses
      tags: [customers]
      summary: List customer addresses
      description: Returns the delivery and billing addresses saved on an account.
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AddressList'}}}}}
    post:
      operationId: addCustomerAddress
      tags: [customers]
      summary: Add a customer address
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/AddressInput'}}}}
      responses: {'201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Address'}}}}}
  /customers/custMrg:
    post:
      operationId: custMrg01
      tags: [customers]
      summary: Merge dup. accts
      parameters: [{name: srcNo, in: query, required: true, schema: {type: string}},
                   {name: dstNo, in: query, required: true, schema: {type: string}}]
      responses: {'200': {description: OK}}

  /marketing/coupons:
    get:
      operationId: searchCoupons
      tags: [marketing]
      summary: Search coupons
      description: Returns the discount coupons that match a code, campaign or state.
      parameters: [{name: code, in: query, schema: {type: string}}, {name: campaignId, in: query, schema: {type: string}},
                   {name: active, in: query, schema: {type: boolean}}, {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/CouponList'}}}}}
    post:
      operationId: createCoupon
      tags: [marketing]
      summary: Create a coupon
      description: Defines a code that grants a percentage discount at checkout.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/CouponInput'}}}}
      responses: {'201': {$ref: '#/components/responses/Coupon'}, '422': {$ref: '#/components/responses/Invalid'}}
  /marketing/coupons/{couponId}:
    parameters: [{$ref: '#/components/parameters/CouponId'}]
    get:
      operationId: getCoupon
      tags: [marketing]
      summary: Get a coupon
      description: Retrieves one coupon with its discount, expiry date and redemptions.
      responses: {'200': {$ref: '#/components/responses/Coupon'}, '404': {$ref: '#/components/responses/NotFound'}}
  /marketing/coupons/{couponId}/deactivate:
    parameters: [{$ref: '#/components/parameters/CouponId'}]
    post:
      operationId: deactivateCoupon
      tags: [marketing]
      summary: Deactivate a coupon
      description: Prevents further redemption of a coupon.
      responses: {'200': {$ref: '#/components/responses/Coupon'}, '404': {$ref: '#/components/responses/NotFound'}}
  /marketing/gift-cards:
    post:
      operationId: issueGiftCard
      tags: [marketing]
      summary: Issue a gift card
      description: Creates a prepaid card with a stored balance and emails its code to the recipient.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/GiftCardInput'}}}}
      responses: {'201': {$ref: '#/components/responses/GiftCard'}, '422': {$ref: '#/components/responses/Invalid'}}
  /marketing/gift-cards/{giftCardId}:
    parameters: [{$ref: '#/components/parameters/GiftCardId'}]
    get:
      operationId: getGiftCard
      tags: [marketing]
      responses: {'200': {$ref: '#/components/responses/GiftCard'}, '404': {$ref: '#/components/responses/NotFound'}}
  /marketing/campaigns:
    get:
      operationId: searchCampaigns
      tags: [marketing]
      summary: Search campaigns
      description: Returns email campaigns with their schedule and open rate.
      parameters: [{name: status, in: query, schema: {$ref: '#/components/schemas/CampaignStatus'}},
                   {$ref: '#/components/parameters/Keyword'}, {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/CampaignList'}}}}}
  /marketing/campaigns/{campaignId}/launch:
    parameters: [{$ref: '#/components/parameters/CampaignId'}]
    post:
      operationId: launchCampaign
      tags: [marketing]
      summary: Launch a campaign
      description: Starts sending a draft campaign to the customers who have consented to marketing.
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Campaign'}}}}}

  /purchasing/suppliers:
    get:
      operationId: searchSuppliers
      tags: [purchasing]
      summary: Search suppliers
      description: Returns the suppliers that match a keyword or provide a given SKU.
      parameters: [{$ref: '#/components/parameters/Keyword'}, {$ref: '#/components/parameters/SkuFilter'},
                   {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SupplierList'}}}}}
    post:
      operationId: createSupplier
      tags: [purchasing]
      summary: Create a supplier
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/SupplierInput'}}}}
      responses: {'201': {$ref: '#/components/responses/Supplier'}, '422': {$ref: '#/components/responses/Invalid'}}
  /purchasing/suppliers/{supplierId}:
    parameters: [{$ref: '#/components/parameters/SupplierId'}]
    get:
      operationId: getSupplier
      tags: [purchasing]
      summary: Get a supplier
      description: Retrieves one supplier with its contact details, payment terms and lead time.
      responses: {'200': {$ref: '#/components/responses/Supplier'}, '404': {$ref: '#/components/responses/NotFound'}}
  /purchasing/purchase-orders:
    get:
      operationId: searchPurchaseOrders
      tags: [purchasing]
      summary: Search purchase orders
      description: Returns the purchase orders that match a status or supplier.
      parameters: [{name: status, in: query, schema: {$ref: '#/components/schemas/PurchaseOrderStatus'}},
                   {$ref: '#/components/parameters/SupplierFilter'}, {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/PurchaseOrderList'}}}}}
    post:
      operationId: createPurchaseOrder
      tags: [purchasing]
      summary: Create a purchase order
      description: Drafts an order to a supplier for the replenishment of stock.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/PurchaseOrderInput'}}}}
      responses: {'201': {$ref: '#/components/responses/PurchaseOrder'}, '422': {$ref: '#/components/responses/Invalid'}}
  /purchasing/purchase-orders/count:
    get:
      operationId: countPurchaseOrders
      tags: [purchasing]
      summary: Count purchase orders
      parameters: [{name: status, in: query, schema: {$ref: '#/components/schemas/PurchaseOrderStatus'}},
                   {$ref: '#/components/parameters/From'}, {$ref: '#/components/parameters/To'}]
      responses: {'200': {$ref: '#/components/responses/Count'}}
  /purchasing/purchase-orders/{purchaseOrderId}:
    parameters: [{$ref: '#/components/parameters/PurchaseOrderId'}]
    get:
      operationId: getPurchaseOrder
      tags: [purchasing]
      summary: Get a purchase order
      description: Retrieves one purchase order with its lines, status and total.
      responses: {'200': {$ref: '#/components/responses/PurchaseOrder'}, '404': {$ref: '#/components/responses/NotFound'}}
  /purchasing/purchase-orders/{purchaseOrderId}/approve:
    parameters: [{$ref: '#/components/parameters/PurchaseOrderId'}]
    post:
      operationId: approvePurchaseOrder
      tags: [purchasing]
      summary: Approve a purchase order
      description: Authorizes a draft purchase order and transmits it to the supplier.
      responses: {'200': {$ref: '#/components/responses/PurchaseOrder'}, '404': {$ref: '#/components/responses/NotFound'}}
  /purchasing/purchase-orders/{purchaseOrderId}/cancel:
    parameters: [{$ref: '#/components/parameters/PurchaseOrderId'}]
    post:
      operationId: cancelPurchaseOrder
      tags: [purchasing]
      summary: Cancel an order
      description: Cancels an order that has not been fulfilled and records the reason.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Reason'}}}}
      responses: {'200': {$ref: '#/components/responses/PurchaseOrder'}, '404': {$ref: '#/components/responses/NotFound'}}
  /purchasing/inbound-deliveries:
    get:
      operationId: searchInboundDeliveries
      tags: [purchasing]
      summary: Search inbound deliveries
      description: Returns the shipments that are expected or have been received from suppliers.
      parameters: [{name: purchaseOrderId, in: query, schema: {type: string}}, {$ref: '#/components/parameters/From'},
                   {$ref: '#/components/parameters/To'}, {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/InboundDeliveryList'}}}}}
  /purchasing/inbound-deliveries/{deliveryId}/receive:
    parameters: [{$ref: '#/components/parameters/DeliveryId'}]
    post:
      operationId: receiveInboundDelivery
      tags: [purchasing]
      summary: Receive an inbound delivery
      description: Records the quantities that arrived and adds them to stock.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ReceiptInput'}}}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/InboundDelivery'}}}}}
  /purchasing/bills:
    get:
      operationId: searchSupplierBills
      tags: [purchasing]
      summary: Search supplier bills
      description: Returns the invoices received from suppliers, by status or supplier.
      parameters: [{name: status, in: query, schema: {$ref: '#/components/schemas/BillStatus'}},
                   {$ref: '#/components/parameters/SupplierFilter'}, {$ref: '#/components/parameters/Page'}]
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SupplierBillList'}}}}}
  /purchasing/bills/{billId}:
    parameters: [{$ref: '#/components/parameters/BillId'}]
    get:
      operationId: getSupplierBill
      tags: [purchasing]
      summary: Get a supplier bill
      description: Retrieves one supplier bill with its total, due date and related purchase order.
      responses: {'200': {$ref: '#/components/responses/SupplierBill'}, '404': {$ref: '#/components/responses/NotFound'}}
  /purchasing/bills/{billId}/approve:
    parameters: [{$ref: '#/components/parameters/BillId'}]
    post:
      operationId: approveSupplierBill
      tags: [purchasing]
      summary: Approve a supplier bill
      description: Releases a supplier bill for the next payment run.
      responses: {'200': {$ref: '#/components/responses/SupplierBill'}, '404': {$ref: '#/components/responses/NotFound'}}

components:
  securitySchemes:
    bearerAuth: {type: http, scheme: bearer}
  parameters:
    Page: {name: page, in: query, schema: {type: integer, minimum: 1, default: 1}}
    Keyword: {name: q, in: query, description: Free-text keyword., schema: {type: string}}
    From: {name: from, in: query, description: Earliest date to include., schema: {type: string, format: date}}
    To: {name: to, in: query, description: Latest date to include., schema: {type: string, format: date}}
    CustomerFilter: {name: customerId, in: query, schema: {type: string}}
    OrderFilter: {name: orderId, in: query, schema: {type: string}}
    SupplierFilter: {name: supplierId, in: query, schema: {type: string}}
    SkuFilter: {name: sku, in: query, schema: {type: string}}
    OrderId: {name: orderId, in: path, required: true, schema: {type: string}}
    ReturnId: {name: returnId, in: path, required: true, schema: {type: string}}
    ProductId: {name: productId, in: path, required: true, schema: {type: string}}
    ReviewId: {name: reviewId, in: path, required: true, schema: {type: string}}
    Sku: {name: sku, in: path, required: true, schema: {type: string}}
    TransferId: {name: transferId, in: path, required: true, schema: {type: string}}
    ShipmentId: {name: shipmentId, in: path, required: true, schema: {type: string}}
    InvoiceId: {name: invoiceId, in: path, required: true, schema: {type: string}}
    CustomerId: {name: customerId, in: path, required: true, schema: {type: string}}
    CouponId: {name: couponId, in: path, required: true, schema: {type: string}}
    GiftCardId: {name: giftCardId, in: path, required: true, schema: {type: string}}
    CampaignId: {name: campaignId, in: path, required: true, schema: {type: string}}
    SupplierId: {name: supplierId, in: path, required: true, schema: {type: string}}
    PurchaseOrderId: {name: purchaseOrderId, in: path, required: true, schema: {type: string}}
    DeliveryId: {name: deliveryId, in: path, required: true, schema: {type: string}}
    BillId: {name: billId, in: path, required: true, schema: {type: string}}
  responses:
    Order: {description: The order., content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}}
    Count: {description: The count., content: {application/json: {schema: {$ref: '#/components/schemas/Count'}}}}
    Return: {description: The return., content: {application/json: {schema: {$ref: '#/components/schemas/Return'}}}}
    Product: {description: The product., content: {application/json: {schema: {$ref: '#/components/schemas/Product'}}}}
    StockTransfer: {description: The stock transfer., content: {application/json: {schema: {$ref: '#/components/schemas/StockTransfer'}}}}
    Shipment: {description: The shipment., content: {application/json: {schema: {$ref: '#/components/schemas/Shipment'}}}}
    Invoice: {description: The invoice., content: {application/json: {schema: {$ref: '#/components/schemas/Invoice'}}}}
    Customer: {description: The customer., content: {application/json: {schema: {$ref: '#/components/schemas/Customer'}}}}
    Coupon: {description: The coupon., content: {application/json: {schema: {$ref: '#/components/schemas/Coupon'}}}}
    GiftCard: {description: The gift card., content: {application/json: {schema: {$ref: '#/components/schemas/GiftCard'}}}}
    Supplier: {description: The supplier., content: {application/json: {schema: {$ref: '#/components/schemas/Supplier'}}}}
    PurchaseOrder: {description: The purchase order., content: {application/json: {schema: {$ref: '#/components/schemas/PurchaseOrder'}}}}
    SupplierBill: {description: The supplier bill., content: {application/json: {schema: {$ref: '#/components/schemas/SupplierBill'}}}}
    NotFound: {description: No such record., content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}}
    Invalid: {description: The request failed validation., content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}}
  schemas:
    OrderStatus: {type: string, enum: [pending, paid, on_hold, dispatched, delivered, cancelled]}
    ReturnStatus: {type: string, enum: [requested, approved, received, rejected]}
    ProductStatus: {type: string, enum: [draft, published, discontinued]}
    TransferStatus: {type: string, enum: [requested, in_transit, completed]}
    ShipmentStatus: {type: string, enum: [booked, in_transit, delayed, delivered, cancelled]}
    InvoiceStatus: {type: string, enum: [open, paid, overdue, void]}
    RefundStatus: {type: string, enum: [pending, settled, failed]}
    CampaignStatus: {type: string, enum: [draft, scheduled, sent]}
    PurchaseOrderStatus: {type: string, enum: [draft, approved, received, cancelled]}
    BillStatus: {type: string, enum: [pending, approved, disputed, paid]}
    Count: {type: object, required: [count], properties: {count: {type: integer}}}
    Line: {type: object, required: [sku, quantity],
      properties: {sku: {type: string}, quantity: {type: integer}, unitPrice: {type: number}}}
    Order: {type: object,
      properties: {id: {type: string}, customerId: {type: string}, status: {$ref: '#/components/schemas/OrderStatus'},
                   total: {type: number}, lines: {type: array, items: {$ref: '#/components/schemas/Line'}},
                   placedAt: {type: string, format: date-time}}}
    OrderNote: {type: object,
      properties: {id: {type: string}, orderId: {type: string}, text: {type: string}, createdAt: {type: string, format: date-time}}}
    Return: {type: object,
      properties: {id: {type: string}, orderId: {type: string}, reason: {type: string},
                   status: {$ref: '#/components/schemas/ReturnStatus'}, lines: {type: array, items: {$ref: '#/components/schemas/Line'}}}}
    Product: {type: object,
      properties: {id: {type: string}, sku: {type: string}, name: {type: string}, description: {type: string}, categoryId: {type: string},
                   price: {type: number}, weightKg: {type: number}, status: {$ref: '#/components/schemas/ProductStatus'}}}
    Review: {type: object, properties: {id: {type: string}, productId: {type: string}, rating: {type: integer}, text: {type: string}}}
    Category: {type: object, properties: {id: {type: string}, name: {type: string}}}
    StockLevel: {type: object,
      properties: {sku: {type: string}, onHand: {type: integer}, reserved: {type: integer}, available: {type: integer},
                   reorderPoint: {type: integer}}}
    Warehouse: {type: object, properties: {id: {type: string}, name: {type: string}, country: {type: string}}}
    StockTransfer: {type: object,
      properties: {id: {type: string}, sku: {type: string}, quantity: {type: integer}, fromWarehouseId: {type: string},
                   toWarehouseId: {type: string}, status: {$ref: '#/components/schemas/TransferStatus'}}}
    Shipment: {type: object,
      properties: {id: {type: string}, orderId: {type: string}, carrierId: {type: string}, trackingNumber: {type: string},
                   weightKg: {type: number}, status: {$ref: '#/components/schemas/ShipmentStatus'},
                   estimatedDelivery: {type: string, format: date}}}
    TrackingEvent: {type: object,
      properties: {location: {type: string}, description: {type: string}, occurredAt: {type: string, format: date-time}}}
    Label: {type: object, properties: {shipmentId: {type: string}, url: {type: string, format: uri}}}
    Carrier: {type: object, properties: {id: {type: string}, name: {type: string}, collectionTime: {type: string}}}
    Rate: {type: object, properties: {carrierId: {type: string}, amount: {type: number}, transitDays: {type: integer}}}
    Invoice: {type: object,
      properties: {id: {type: string}, orderId: {type: string}, customerId: {type: string}, total: {type: number}, tax: {type: number},
                   status: {$ref: '#/components/schemas/InvoiceStatus'}, dueDate: {type: string, format: date}}}
    Payment: {type: object,
      properties: {id: {type: string}, invoiceId: {type: string}, amount: {type: number}, receivedOn: {type: string, format: date}}}
    Refund: {type: object,
      properties: {id: {type: string}, orderId: {type: string}, amount: {type: number},
                   status: {$ref: '#/components/schemas/RefundStatus'}}}
    CreditNote: {type: object, properties: {id: {type: string}, invoiceId: {type: string}, amount: {type: number}, reason: {type: string}}}
    Customer: {type: object,
      properties: {id: {type: string}, name: {type: string}, email: {type: string, format: email}, phone: {type: string},
                   loyaltyPoints: {type: integer}, marketingConsent: {type: boolean}}}
    Address: {type: object, properties: {id: {type: string}, street: {type: string}, postcode: {type: string}, country: {type: string}}}
    Coupon: {type: object,
      properties: {id: {type: string}, code: {type: string}, discountPercent: {type: number}, redemptions: {type: integer},
                   active: {type: boolean}, expiresOn: {type: string, format: date}}}
    GiftCard: {type: object, properties: {id: {type: string}, balance: {type: number}, expiresOn: {type: string, format: date}}}
    Campaign: {type: object,
      properties: {id: {type: string}, name: {type: string}, openRate: {type: number},
                   status: {$ref: '#/components/schemas/CampaignStatus'}, sendAt: {type: string, format: date-time}}}
    Supplier: {type: object,
      properties: {id: {type: string}, name: {type: string}, email: {type: string, format: email}, paymentTerms: {type: string},
                   leadTimeDays: {type: integer}}}
    PurchaseOrder: {type: object,
      properties: {id: {type: string}, supplierId: {type: string}, total: {type: number},
                   status: {$ref: '#/components/schemas/PurchaseOrderStatus'},
                   lines: {type: array, items: {$ref: '#/components/schemas/Line'}}}}
    InboundDelivery: {type: object,
      properties: {id: {type: string}, purchaseOrderId: {type: string}, warehouseId: {type: string},
                   expectedOn: {type: string, format: date}, status: {type: string, enum: [expected, received]}}}
    SupplierBill: {type: object,
      properties: {id: {type: string}, supplierId: {type: string}, purchaseOrderId: {type: string}, total: {type: number},
                   status: {$ref: '#/components/schemas/BillStatus'}, dueDate: {type: string, format: date}}}
    Error: {type: object, required: [code, message], properties: {code: {type: string}, message: {type: string}}}
    # Request bodies
    Reason: {type: object, required: [reason], properties: {reason: {type: string}}}
    OrderInput: {type: object, required: [customerId, lines],
      properties: {customerId: {type: string}, lines: {type: array, items: {$ref: '#/components/schemas/Line'}},
                   couponCode: {type: string}}}
    OrderPatch: {type: object, properties: {addressId: {type: string}, lines: {type: array, items: {$ref: '#/components/schemas/Line'}}}}
    OrderNoteInput: {type: object, required: [text], properties: {text: {type: string}}}
    ReturnInput: {type: object, required: [orderId, reason],
      properties: {orderId: {type: string}, reason: {type: string}, lines: {type: array, items: {$ref: '#/components/schemas/Line'}}}}
    ProductInput: {type: object, required: [sku, name, price],
      properties: {sku: {type: string}, name: {type: string}, price: {type: number}, categoryId: {type: string}}}
    ProductPatch: {type: object,
      properties: {name: {type: string}, description: {type: string}, weightKg: {type: number},
                   status: {$ref: '#/components/schemas/ProductStatus'}}}
    PriceInput: {type: object, required: [price], properties: {price: {type: number}, effectiveOn: {type: string, format: date}}}
    StockTransferInput: {type: object, required: [sku, quantity, fromWarehouseId, toWarehouseId],
      properties: {sku: {type: string}, quantity: {type: integer}, fromWarehouseId: {type: string}, toWarehouseId: {type: string}}}
    ShipmentInput: {type: object, required: [orderId, carrierId],
      properties: {orderId: {type: string}, carrierId: {type: string}, weightKg: {type: number}}}
    InvoiceInput: {type: object, required: [orderId], properties: {orderId: {type: string}, dueDate: {type: string, format: date}}}
    PaymentInput: {type: object, required: [invoiceId, amount],
      properties: {invoiceId: {type: string}, amount: {type: number}, method: {type: string, enum: [card, bank_transfer, cash]}}}
    RefundInput: {type: object, required: [orderId, amount],
      properties: {orderId: {type: string}, amount: {type: number}, returnId: {type: string}}}
    CreditNoteInput: {type: object, required: [invoiceId, amount],
      properties: {invoiceId: {type: string}, amount: {type: number}, reason: {type: string}}}
    CustomerInput: {type: object, required: [email],
      properties: {email: {type: string, format: email}, name: {type: string}, type: {type: string, enum: [retail, trade]}}}
    CustomerPatch: {type: object,
      properties: {email: {type: string, format: email}, phone: {type: string}, marketingConsent: {type: boolean}}}
    AddressInput: {type: object, required: [street, postcode, country],
      properties: {street: {type: string}, postcode: {type: string}, country: {type: string}}}
    CouponInput: {type: object, required: [code, discountPercent],
      properties: {code: {type: string}, discountPercent: {type: number}, expiresOn: {type: string, format: date}}}
    GiftCardInput: {type: object, required: [amount, recipientEmail],
      properties: {amount: {type: number}, recipientEmail: {type: string, format: email}}}
    SupplierInput: {type: object, required: [name, email],
      properties: {name: {type: string}, email: {type: string, format: email}, paymentTerms: {type: string}}}
    PurchaseOrderInput: {type: object, required: [supplierId, lines],
      properties: {supplierId: {type: string}, lines: {type: array, items: {$ref: '#/components/schemas/Line'}}}}
    ReceiptInput: {type: object, required: [lines], properties: {lines: {type: array, items: {$ref: '#/components/schemas/Line'}}}}
    # List envelopes
    OrderList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Order'}}, total: {type: integer}, page: {type: integer}}}
    OrderNoteList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/OrderNote'}}, total: {type: integer}, page: {type: integer}}}
    ReturnList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Return'}}, total: {type: integer}, page: {type: integer}}}
    ProductList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Product'}}, total: {type: integer}, page: {type: integer}}}
    ReviewList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Review'}}, total: {type: integer}, page: {type: integer}}}
    CategoryList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Category'}}, total: {type: integer}, page: {type: integer}}}
    StockLevelList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/StockLevel'}}, total: {type: integer}, page: {type: integer}}}
    WarehouseList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Warehouse'}}, total: {type: integer}, page: {type: integer}}}
    StockTransferList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/StockTransfer'}}, total: {type: integer}, page: {type: integer}}}
    ShipmentList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Shipment'}}, total: {type: integer}, page: {type: integer}}}
    TrackingEventList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/TrackingEvent'}}, total: {type: integer}, page: {type: integer}}}
    CarrierList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Carrier'}}, total: {type: integer}, page: {type: integer}}}
    RateList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Rate'}}, total: {type: integer}, page: {type: integer}}}
    InvoiceList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Invoice'}}, total: {type: integer}, page: {type: integer}}}
    PaymentList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Payment'}}, total: {type: integer}, page: {type: integer}}}
    RefundList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Refund'}}, total: {type: integer}, page: {type: integer}}}
    CreditNoteList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/CreditNote'}}, total: {type: integer}, page: {type: integer}}}
    CustomerList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Customer'}}, total: {type: integer}, page: {type: integer}}}
    AddressList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Address'}}, total: {type: integer}, page: {type: integer}}}
    CouponList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Coupon'}}, total: {type: integer}, page: {type: integer}}}
    CampaignList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Campaign'}}, total: {type: integer}, page: {type: integer}}}
    SupplierList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/Supplier'}}, total: {type: integer}, page: {type: integer}}}
    PurchaseOrderList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/PurchaseOrder'}}, total: {type: integer}, page: {type: integer}}}
    InboundDeliveryList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/InboundDelivery'}}, total: {type: integer},
                   page: {type: integer}}}
    SupplierBillList: {type: object,
      properties: {data: {type: array, items: {$ref: '#/components/schemas/SupplierBill'}}, total: {type: integer}, page: {type: integer}}}
